package io.dredge.worker.erasure;

import io.dredge.core.erasure.Erasable;
import io.dredge.core.erasure.MatchedFile;
import io.dredge.core.erasure.ReplacementFile;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.Table;
import io.dredge.store.erasure.Share;
import io.dredge.store.erasure.TableProgress;
import io.dredge.store.erasure.TableProgress.Step;
import io.dredge.worker.erasure.TableProgressStore.Found;
import io.dredge.worker.job.JobContext;
import io.dredge.worker.job.PartitionedJob;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Rewrites the files that hold a batch's people in one table, on any workers, and commits them all at once. */
@Component
class EraseJob implements PartitionedJob.CommitAtOnce<EraseJob.ErasePlan, MatchedFile, ReplacementFile> {
    static final String TYPE = "erase";

    /**
     * @param held a legal hold or a doubt stood in the way, so there is nothing to commit
     * @param inherited the matched files were found before this job held the table
     */
    record ErasePlan(long mark, int holders, boolean held, boolean inherited) {}

    private final ErasureJobs jobs;
    private final Counter rows;

    EraseJob(ErasureJobs jobs, MeterRegistry meters) {
        this.jobs = jobs;
        rows = meters.counter("dredge.erasure.rows");
    }

    @Override
    public String type() {
        return TYPE;
    }

    @Override
    public StoredTypes<ErasePlan, MatchedFile, ReplacementFile> storedTypes() {
        return new StoredTypes<>(ErasePlan.class, MatchedFile.class, ReplacementFile.class);
    }

    @Override
    public Plan<ErasePlan, MatchedFile> plan(JobContext job) {
        return jobs.run(job, erasure -> {
            TableErasureContext.requireErasable(job.table());
            if (erasure.isHeld()) {
                return new Plan<>(new ErasePlan(0, 0, true, false), List.of(), Map.of());
            }
            // Planning again means that the table changed under the last findings.
            Optional<Found> earlier = jobs.tables()
                    .found(job.fence())
                    .filter(any -> job.fence().attempt() == 1 && !new SharedLinkReview(erasure).isOutdated());
            Found found = earlier.or(() -> search(erasure)).orElse(null);
            if (found == null) {
                erasure.save();
                return new Plan<>(new ErasePlan(0, 0, true, false), List.of(), Map.of());
            }
            return new Plan<>(
                    new ErasePlan(found.mark(), found.holders().size(), false, earlier.isPresent()),
                    job.table().erasure().start(erasure.search(), found.holders()).stream()
                            .map(matchedFile -> new Group<>(matchedFile, matchedFile.bytes()))
                            .toList(),
                    Map.of());
        });
    }

    @Override
    public ReplacementFile run(JobContext job, ErasePlan plan, MatchedFile matchedFile) {
        try {
            return jobs.run(
                    job,
                    erasure -> job.table()
                            .erasure()
                            .rewrite(new SharedLinkReview(erasure).search(job.table()), matchedFile));
        } catch (DredgeException e) {
            throw plan.inherited() && e.code() == ErrorCode.FILE_NOT_FOUND
                    ? new DredgeException(ErrorCode.COMMIT_REFUSED, "A file has expired since the search", e)
                    : e;
        }
    }

    @Override
    public boolean commitsDespiteFailedGroups() {
        return true;
    }

    @Override
    public Map<String, Object> commit(
            JobContext job, ErasePlan plan, List<Finished<MatchedFile, ReplacementFile>> finished) {
        return jobs.run(job, erasure -> {
            TableProgress progress = erasure.progress();
            if (erasure.isHeld() || plan.held()) {
                discard(job, plan, finished);
                withdraw(job, plan);
                erasure.save();
                return Map.of();
            }
            List<ReplacementFile> written =
                    finished.stream().map(Finished::output).toList();
            if (!progress.removed.containsKey(job.fence().job())) {
                job.writeJournal(written.size());
                commit(erasure, plan, written);
            }
            if (progress.step == Step.CHECKING && erasure.batch().immediate()) {
                erasure.destroy();
                erasure.save();
            }
            // If the job planned again after its commit, the groups of this plan are not those that were committed.
            return Map.of("filesRewritten", job.readJournal(Integer.class).orElse(written.size()));
        });
    }

    @Override
    public void discard(JobContext job, ErasePlan plan, List<Finished<MatchedFile, ReplacementFile>> uncommitted) {
        List<String> written = uncommitted.stream()
                .map(group -> group.output().location())
                .filter(Objects::nonNull)
                .toList();
        if (!written.isEmpty()) {
            jobs.deleter().discard(job, written);
        }
    }

    @Override
    public void withdraw(JobContext job, ErasePlan plan) {
        job.table().erasure().withdraw();
    }

    /** Empty if it found rows that need a confirmation first. */
    private static Optional<Found> search(TableErasureContext erasure) {
        Table table = erasure.job().table();
        SharedLinkReview sharedLinks = new SharedLinkReview(erasure);
        SearchResult findings = table.erasure().searchThoroughly(sharedLinks.search(table));
        if (findings.obstacle() != null) {
            throw new DredgeException(ErrorCode.UNSUPPORTED, findings.obstacle());
        }
        TableDoubts doubts = new TableDoubts(erasure);
        sharedLinks.raise(doubts, findings);
        return erasure.searchesAgainFor(findings, doubts)
                ? Optional.empty()
                : Optional.of(TableErasureContext.found(findings));
    }

    private void commit(TableErasureContext erasure, ErasePlan plan, List<ReplacementFile> written) {
        TableProgress progress = erasure.progress();
        erasure.job().stage("committing");
        Table table = erasure.job().reload();
        TableErasureContext.requireErasable(table);
        Erasable erasable = table.erasure();
        List<MatchedFile> replaced = erasable
                .commit(
                        new SharedLinkReview(erasure).searchToCommit(table).withUnconfirmed(erasure.unconfirmed()),
                        plan.mark(),
                        written,
                        files -> erasure.condemn(files, erasure.endOfGrace(erasure.now())))
                .stream()
                .map(ReplacementFile::holder)
                .toList();
        Instant now = erasure.now();
        progress.removed.put(erasure.job().fence().job(), Share.byRequest(replaced));
        progress.committedAt = now;
        progress.historyToDrop = true;
        progress.checked = null;
        progress.firstListedAt = null;
        // The files that could not be rewritten make the job fail, and are tried again.
        if (written.size() >= plan.holders()) {
            progress.step = Step.CHECKING;
            Instant caughtUp = now.plus(
                    erasable.historyGrace(Optional.ofNullable(jobs.properties().historyGrace())));
            Instant graceOver = erasure.endOfGrace(now);
            progress.notBefore = erasure.batch().immediate() || graceOver.isAfter(caughtUp) ? graceOver : caughtUp;
        }
        erasure.save();
        rows.increment((double) replaced.stream()
                .flatMap(matchedFile -> matchedFile.rows().values().stream())
                .mapToLong(Long::longValue)
                .sum());
    }
}
