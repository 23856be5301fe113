package io.dredge.worker.job;

import io.dredge.core.commit.CommitJournal;
import io.dredge.core.history.Versioned;
import io.dredge.core.table.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Adds what earlier attempts and plans of a job have committed to what this attempt counts. */
public final class CommitCounts implements CommitJournal<Map<String, Long>> {
    /** The counts of each commit that was sent. */
    record Journal(Map<String, Map<String, Long>> commits) {}

    private final JobContext job;
    private final Map<String, Map<String, Long>> commits = new HashMap<>();
    private final Map<String, Long> earlier = new HashMap<>();

    /** @param table as this attempt loaded it, when no earlier one could commit any more */
    public CommitCounts(JobContext job, Table table) {
        this.job = job;
        job.readJournal(Journal.class).ifPresent(journal -> {
            Versioned history = table.history();
            commits.putAll(journal.commits());
            commits.keySet().removeIf(commit -> !history.hasCommit(commit));
        });
        commits.values().forEach(counts -> add(earlier, counts));
    }

    @Override
    public synchronized void committing(String commit, Map<String, Long> counts) {
        commits.put(commit, counts);
        job.writeJournal(new Journal(commits));
    }

    /** The job's whole counts, given those of this attempt. */
    public Map<String, Object> plus(Map<String, Long> counts) {
        Map<String, Long> total = new HashMap<>(earlier);
        add(total, counts);
        return new TreeMap<>(total);
    }

    private static void add(Map<String, Long> total, Map<String, Long> counts) {
        counts.forEach((name, count) -> total.merge(name, count, Long::sum));
    }
}
