package io.dredge.worker.job;

import io.micrometer.observation.ObservationRegistry;
import java.util.function.Consumer;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.AbstractStep;
import org.springframework.batch.core.step.StepExecution;

/** A step that runs once. A tasklet would hold a transaction, and so a connection, for as long as it ran. */
final class ActionStep extends AbstractStep {
    private final Consumer<StepExecution> action;

    ActionStep(String name, JobRepository repository, Consumer<StepExecution> action) {
        super(repository);
        this.action = action;
        setName(name);
        setObservationRegistry(ObservationRegistry.NOOP);
    }

    @Override
    protected void doExecute(StepExecution execution) {
        action.accept(execution);
    }
}
