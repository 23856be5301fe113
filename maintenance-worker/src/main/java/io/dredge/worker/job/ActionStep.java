package io.dredge.worker.job;

import io.dredge.core.error.ErrorCode;
import io.dredge.service.errors.FailureClassifier;
import io.micrometer.observation.ObservationRegistry;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.function.Consumer;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.ExitStatus;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.AbstractStep;
import org.springframework.batch.core.step.StepExecution;

/** A step that runs once. A tasklet would hold a transaction, and so a connection, for as long as it ran. */
final class ActionStep extends AbstractStep {
    /** Tells a leader that its plan is out of date, although it does not see another worker's exception. */
    static final ExitStatus PLAN_AGAIN = new ExitStatus("PLAN_AGAIN");

    private final BatchTransaction transaction;
    private final JobAttempt attempt;
    private final Consumer<StepExecution> action;

    ActionStep(String name, BatchTransaction transaction, JobAttempt attempt, Consumer<StepExecution> action) {
        super(transaction.repository());
        this.transaction = transaction;
        this.attempt = attempt;
        this.action = action;
        setName(name);
        setObservationRegistry(ObservationRegistry.NOOP);
    }

    /** Fails a step whose worker will never end it, so that it can be restarted. */
    static void markLost(StepExecution step, JobRepository repository) {
        step.setStatus(BatchStatus.FAILED);
        step.setExitStatus(ExitStatus.FAILED.addExitDescription("Its worker stopped or lost the job"));
        step.setEndTime(LocalDateTime.now(ZoneId.systemDefault()));
        repository.update(step);
    }

    @Override
    protected void doExecute(StepExecution execution) {
        try {
            transaction.commit();
            action.accept(execution);
        } catch (Throwable e) {
            if (FailureClassifier.classify(e).code() == ErrorCode.COMMIT_REFUSED) {
                execution.setExitStatus(PLAN_AGAIN);
            }
            throw attempt.stop(e);
        } finally {
            transaction.begin();
        }
    }
}
