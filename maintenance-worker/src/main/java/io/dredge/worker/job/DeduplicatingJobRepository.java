package io.dredge.worker.job;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.batch.core.job.JobExecution;
import org.springframework.batch.core.repository.dao.ExecutionContextDao;
import org.springframework.batch.core.repository.dao.JobExecutionDao;
import org.springframework.batch.core.repository.dao.JobInstanceDao;
import org.springframework.batch.core.repository.dao.StepExecutionDao;
import org.springframework.batch.core.repository.support.SimpleJobRepository;
import org.springframework.batch.core.step.StepExecution;

/**
 * Skips a write that repeats the last one of its kind. Spring Batch stores the end of each step and job twice, in case
 * a listener has changed it, and a job's context after every step. One thread uses it, and not for heartbeats.
 */
final class DeduplicatingJobRepository extends SimpleJobRepository {
    private enum Row {
        JOB,
        JOB_CONTEXT,
        STEP,
        STEP_CONTEXT
    }

    private final Map<Row, List<@Nullable Object>> written = new EnumMap<>(Row.class);

    DeduplicatingJobRepository(
            JobInstanceDao instances,
            JobExecutionDao executions,
            StepExecutionDao steps,
            ExecutionContextDao contexts) {
        super(instances, executions, steps, contexts);
    }

    @Override
    public void update(JobExecution job) {
        write(Row.JOB, () -> super.update(job), job.getId(), job.getStatus(), job.getExitStatus(), job.getEndTime());
    }

    @Override
    public void update(StepExecution step) {
        write(
                Row.STEP,
                () -> super.update(step),
                step.getId(),
                step.getStatus(),
                step.getExitStatus(),
                step.getEndTime());
    }

    @Override
    public void updateExecutionContext(JobExecution job) {
        write(
                Row.JOB_CONTEXT,
                () -> super.updateExecutionContext(job),
                job.getId(),
                new HashMap<>(job.getExecutionContext().toMap()));
    }

    @Override
    public void updateExecutionContext(StepExecution step) {
        write(
                Row.STEP_CONTEXT,
                () -> super.updateExecutionContext(step),
                step.getId(),
                new HashMap<>(step.getExecutionContext().toMap()));
    }

    private void write(Row row, Runnable update, @Nullable Object... state) {
        List<@Nullable Object> next = Arrays.asList(state);
        if (!next.equals(written.get(row))) {
            update.run();
            written.put(row, next);
        }
    }
}
