package io.dredge.worker.compaction;

import io.dredge.core.compaction.Candidate;
import io.dredge.core.compaction.Compactable;
import io.dredge.core.compaction.Compactable.Committed;
import io.dredge.core.compaction.Compactable.Replacement;
import io.dredge.core.compaction.Compactable.Survey;
import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.compaction.CompactionPlanner;
import io.dredge.core.compaction.FileGroup;
import io.dredge.core.compaction.Rewritten;
import io.dredge.core.compaction.Workspace;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.job.JobTypes;
import io.dredge.core.table.Table;
import io.dredge.platform.WorkFolder;
import io.dredge.worker.cleanup.Deleter;
import io.dredge.worker.job.JobContext;
import io.dredge.worker.job.JobDefinition;
import io.dredge.worker.job.JobEnded;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import org.springframework.util.FileSystemUtils;

/** Joins small files, applies deletes and orders rows. */
@Component
class CompactJob implements JobDefinition<CompactJob.Shared, CompactJob.Inputs, CompactJob.Outputs> {
    private final Deleter deleter;
    private final WorkFolder workFolder;
    private final Clock clock;
    private final MeterRegistry meters;

    private final Map<UUID, Ledger> ledgers = new ConcurrentHashMap<>();

    /** @param onlyDeadDeletes there is no group, but there are delete files to drop */
    record Shared(String plan, boolean onlyDeadDeletes) {}

    record Inputs(String description, int files, long bytes, long rows) {}

    /** @param created every file that the rewrite began in the table's storage */
    record Outputs(Rewritten rewritten, List<String> created) {}

    CompactJob(Deleter deleter, WorkFolder workFolder, Clock clock, MeterRegistry meters) {
        this.deleter = deleter;
        this.workFolder = workFolder;
        this.clock = clock;
        this.meters = meters;
        Totals.NONE.count(meters);
    }

    @Override
    public String type() {
        return JobTypes.COMPACT;
    }

    @Override
    public Shapes<Shared, Inputs, Outputs> shapes() {
        return new Shapes<>(Shared.class, Inputs.class, Outputs.class);
    }

    @Override
    public Plan<Shared, Inputs> plan(JobContext job) {
        Table table = job.table();
        if (!job.dryRun()) {
            table.requireWritable();
        }
        CompactionOptions options = CompactionOptions.parse(job.options());
        Survey survey = table.compaction().survey(options);
        List<FileGroup> groups = new ArrayList<>(survey.scheduled());
        groups.addAll(new CompactionPlanner(options, clock.instant()).plan(survey.partitions()));
        boolean onlyDeadDeletes = groups.isEmpty() && survey.hasDeadDeletes();
        Map<String, Object> preview = Preview.of(options, groups, onlyDeadDeletes);
        if (job.dryRun()) {
            return new Plan<>(new Shared(survey.plan(), onlyDeadDeletes), List.of(), preview);
        }
        Compactable.Work started = table.compaction()
                .start(new Compactable.Work(
                        survey.plan(), groups.stream().map(survey::describe).toList()));
        List<Group<Inputs>> work = new ArrayList<>();
        for (FileGroup group : groups) {
            work.add(new Group<>(inputs(started.groups().get(work.size()), group), group.bytes()));
        }
        return new Plan<>(new Shared(started.plan(), onlyDeadDeletes), work, preview);
    }

    @Override
    public boolean commitsEarly(JobContext job) {
        return !job.table().compaction().commitsOnce();
    }

    @Override
    public void withdraw(JobContext job, Shared shared) {
        job.table().compaction().withdraw(shared.plan());
    }

    @Override
    public Outputs run(JobContext job, Shared shared, Inputs group) {
        Collection<String> created = new ConcurrentLinkedQueue<>();
        try {
            Rewritten rewritten = inWorkspace(
                    created,
                    workspace -> job.table().compaction().rewrite(shared.plan(), group.description(), workspace));
            rewritten.requireRows(group.rows());
            return new Outputs(rewritten, List.copyOf(created));
        } catch (RuntimeException e) {
            throw discarding(job, created, e);
        }
    }

    @Override
    public void commit(JobContext job, Shared shared, List<Finished<Inputs, Outputs>> batch) {
        job.stage("committing");
        Ledger ledger = ledger(job);
        List<Replacement> replacements = batch.stream()
                .map(group -> new Replacement(
                        group.work().description(), group.output().rewritten()))
                .toList();
        Committed committed = inWorkspace(
                ledger.spareFiles(),
                workspace -> job.table().compaction().commit(shared.plan(), replacements, workspace));
        Totals landed = Totals.of(batch, committed);
        landed.count(meters);
        if (!committed.refused().isEmpty()) {
            ledger.add(landed);
            throw new DredgeException(
                    ErrorCode.COMMIT_REFUSED,
                    "Writers changed the files of " + committed.refused().size() + " of " + batch.size()
                            + " file groups while they were rewritten");
        }
        ledger.add(landed.minus(Totals.of(batch)));
        ledger.spareFiles().addAll(committed.leftovers());
        job.stage("rewriting");
    }

    @Override
    public Map<String, Object> finish(JobContext job, Shared shared, List<Finished<Inputs, Outputs>> committed) {
        if (shared.onlyDeadDeletes()) {
            commit(job, shared, List.of());
        }
        Ledger ledger = ledger(job);
        discard(job, ledger.spareFiles());
        return Totals.of(committed).plus(ledger.totals()).result();
    }

    @Override
    public void abandon(JobContext job, Shared shared, List<Finished<Inputs, Outputs>> uncommitted) {
        discard(
                job,
                uncommitted.stream()
                        .flatMap(group -> group.output().created().stream())
                        .toList());
    }

    /** A job that did not reach its end leaves its spare files to orphan cleanup. */
    @EventListener
    void forget(JobEnded ended) {
        ledgers.remove(ended.job().id());
    }

    private Ledger ledger(JobContext job) {
        return ledgers.computeIfAbsent(job.fence().job(), id -> new Ledger());
    }

    private <T> T inWorkspace(Collection<String> created, Function<Workspace, T> work) {
        try {
            Path spill = Files.createTempDirectory(workFolder.path(), "compact-");
            try {
                return work.apply(new Workspace(spill, created::add));
            } finally {
                FileSystemUtils.deleteRecursively(spill);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Inputs inputs(String description, FileGroup group) {
        return new Inputs(
                description,
                group.files().size(),
                group.bytes(),
                group.files().stream().mapToLong(Candidate::rows).sum());
    }

    private void discard(JobContext job, Collection<String> files) {
        if (!files.isEmpty()) {
            deleter.discard(job, files);
        }
    }

    /** What cannot be deleted now, as after a cancellation, is left to the deleter's sweep or to orphan cleanup. */
    private RuntimeException discarding(JobContext job, Collection<String> files, RuntimeException failure) {
        boolean interrupted = Thread.interrupted();
        try {
            discard(job, files);
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        return failure;
    }
}
