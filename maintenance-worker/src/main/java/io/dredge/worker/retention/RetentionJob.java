package io.dredge.worker.retention;

import io.dredge.core.retention.Retainable.Dropped;
import io.dredge.core.retention.RetentionOptions;
import io.dredge.core.table.Table;
import io.dredge.store.erasure.LegalHolds;
import io.dredge.worker.job.CommitCounts;
import io.dredge.worker.job.DryRunPlans;
import io.dredge.worker.job.JobContext;
import io.dredge.worker.job.SimpleJob;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.stereotype.Component;

/** Drops the rows that are older than a limit. */
@Component
class RetentionJob implements SimpleJob {
    record Limit(String column, Instant cutoff) {}

    private final Clock clock;
    private final LegalHolds holds;
    private final DryRunPlans dryRuns;

    RetentionJob(Clock clock, LegalHolds holds, DryRunPlans dryRuns) {
        this.clock = clock;
        this.holds = holds;
        this.dryRuns = dryRuns;
    }

    @Override
    public String type() {
        return RetentionOptions.JOB_TYPE;
    }

    @Override
    public Map<String, Object> preview(JobContext job) {
        Limit limit = limit(job);
        dryRuns.save(job, limit);
        Dropped dropped =
                job.table().retention().dropBefore(limit.column(), limit.cutoff(), true, (commit, counts) -> {});
        return result(limit, counts(dropped));
    }

    @Override
    public Map<String, Object> run(JobContext job) {
        Limit limit = job.planOnce(
                Limit.class, () -> dryRuns.shownFor(job, Limit.class).orElse(limit(job)));
        holds.requireNone(job.ref().key());
        Table table = job.reload();
        table.requireWritable();
        job.stage("dropping rows");
        CommitCounts journal = new CommitCounts(job, table);
        Dropped dropped = table.retention()
                .dropBefore(
                        limit.column(),
                        limit.cutoff(),
                        false,
                        (commit, share) -> journal.committing(commit, counts(share)));
        return result(limit, journal.plus(counts(dropped)));
    }

    private Limit limit(JobContext job) {
        RetentionOptions options = RetentionOptions.from(job.options());
        return new Limit(
                options.column(), clock.instant().minus(options.olderThan()).truncatedTo(ChronoUnit.SECONDS));
    }

    private static Map<String, Object> result(Limit limit, Map<String, ?> counts) {
        Map<String, Object> result = new TreeMap<>(counts);
        result.put("cutoff", limit.cutoff().toString());
        return result;
    }

    private static Map<String, Long> counts(Dropped dropped) {
        return Map.of(
                "filesDropped", dropped.filesDropped(),
                "bytesDropped", dropped.bytesDropped(),
                "rowsInDroppedFiles", dropped.rowsInDroppedFiles(),
                "filesTrimmed", dropped.filesTrimmed(),
                "rowsTrimmed", dropped.rowsTrimmed());
    }
}
