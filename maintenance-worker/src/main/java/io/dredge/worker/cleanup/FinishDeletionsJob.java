package io.dredge.worker.cleanup;

import io.dredge.core.cleanup.ReachableFiles;
import io.dredge.core.job.JobType;
import io.dredge.core.table.CleanupPreconditions;
import io.dredge.store.cleanup.DeletionLists;
import io.dredge.store.cleanup.DeletionLists.Batch;
import io.dredge.store.cleanup.DeletionProgress;
import io.dredge.store.erasure.LegalHolds;
import io.dredge.worker.job.JobContext;
import io.dredge.worker.job.SimpleJob;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Component;

/** Empties the trash that is due, and works off the lists that cancelled or failed jobs left. */
@Component
record FinishDeletionsJob(FileDeleter deleter, DeletionLists lists, TrashManager trash, LegalHolds holds)
        implements SimpleJob {
    @Override
    public String type() {
        return JobType.FINISH_DELETIONS.id();
    }

    @Override
    public Map<String, Object> run(JobContext job) {
        holds.requireNone(job.ref().key());
        CleanupPreconditions.requireKnownCommits(
                job.table(), job.table().cleanup().unnamedMetadata());
        ReachableFiles reachable = new ReachableFiles();
        List<DeletionProgress> leftovers = lists.open(job.ref().key()).stream()
                .map(Batch::heading)
                .filter(list -> list.reason().isSwept())
                .map(list -> Map.entry(list.owner(), list.reason()))
                .distinct()
                .map(list -> deleter.run(job, list.getKey(), list.getValue(), reachable))
                .toList();
        TrashManager.Settled settled = trash.settle(job, reachable);
        leftovers.forEach(DeletionProgress::orThrow);
        return Map.of("listsFinished", leftovers.size(), "trash", settled);
    }
}
