package io.dredge.worker.erasure;

import io.dredge.core.erasure.MentionFinder;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.job.JobDefaults;
import io.dredge.core.table.TableLoader;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.store.erasure.DeclarationStore;
import io.dredge.store.erasure.ErasureProperties;
import io.dredge.store.erasure.LegalHolds;
import io.dredge.worker.cleanup.FileDeleter;
import io.dredge.worker.job.JobContext;
import java.time.Clock;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/** What the erasure's jobs share. A job has no options: it finds its batch by its own id. */
@Component
record ErasureJobs(
        ErasureBatchStore batches,
        TableProgressStore tables,
        BatchSubjectsCache people,
        DeclarationStore declarations,
        TableLoader managed,
        LegalHolds holds,
        FileDeleter deleter,
        JobDefaults defaults,
        ErasureProperties properties,
        Clock clock) {

    /** Runs one step of a job. Its failure is shown to those who follow the job, so nothing in it may name anyone. */
    <T> T run(JobContext job, Function<TableErasureContext, T> step) {
        try {
            TableProgressStore.Row row = tables.of(job.fence());
            row.progress().obstacle = null;
            row.progress().held = false;
            return step.apply(new TableErasureContext(this, job, batches.get(row.batch()), row.progress()));
        } catch (RuntimeException e) {
            DredgeException known = FailureClassifier.classify(e);
            String message = known.code() == ErrorCode.INTERNAL
                    ? "An unexpected " + e.getClass().getSimpleName() + " is in the worker's log"
                    : MentionFinder.mask(known.getMessage());
            throw new DredgeException(known.code(), message, FailureClassifier.forLog(e));
        }
    }
}
