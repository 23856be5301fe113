package io.dredge.worker.job;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.store.job.JobRecord;
import io.dredge.store.job.WorkerRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.time.Clock;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.ExitStatus;
import org.springframework.batch.core.job.Job;
import org.springframework.batch.core.job.JobExecution;
import org.springframework.batch.core.job.JobExecutionException;
import org.springframework.batch.core.job.JobInstance;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.job.flow.FlowExecutionStatus;
import org.springframework.batch.core.job.flow.JobExecutionDecider;
import org.springframework.batch.core.job.parameters.JobParameters;
import org.springframework.batch.core.job.parameters.JobParametersBuilder;
import org.springframework.batch.core.launch.JobOperator;
import org.springframework.batch.core.launch.support.TaskExecutorJobOperator;
import org.springframework.batch.core.partition.PartitionHandler;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.Step;
import org.springframework.batch.core.step.StepExecution;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;

/**
 * Builds a job's Spring Batch steps and starts them. Each plan of a job is one job instance, and each attempt is one
 * execution of it, so an attempt restarts only the steps and partitions that have not completed.
 */
@Component
record BatchJobLauncher(
        JobRepository repository,
        BatchRepositories repositories,
        PartitionExecutor executor,
        WorkerRegistry workers,
        WorkerProperties properties,
        Clock clock) {
    private static final FlowExecutionStatus ENDED = new FlowExecutionStatus("ENDED");

    /** Returns once the job has ended, or throws what stopped this attempt. */
    void launch(JobAttempt attempt) {
        RuntimeException unrecorded = null;
        try (BatchTransaction transaction = repositories.begin()) {
            Job job = build(attempt, transaction);
            if (operator(transaction).start(job, parameters(attempt.record())).getStatus() == BatchStatus.COMPLETED) {
                return;
            }
        } catch (JobExecutionException | RuntimeException e) {
            // A step's failure never comes out here. Spring Batch's own can, as when a fenced attempt starts late.
            unrecorded = FailureClassifier.forLog(e);
        }
        attempt.requireNotStopped();
        throw new DredgeException(ErrorCode.UNAVAILABLE, "The job's state could not be saved", unrecorded);
    }

    /**
     * Marks as failed what earlier attempts left running or unknown, which Spring Batch would refuse to restart. The
     * fence has stopped them, and every step is safe to repeat.
     */
    void closeEarlierAttempts(JobRecord job) {
        JobInstance instance = repository.getJobInstance(job.type(), parameters(job));
        if (instance == null) {
            return;
        }
        for (JobExecution earlier : repository.getJobExecutions(instance)) {
            for (StepExecution step : List.copyOf(earlier.getStepExecutions())) {
                if (isOpen(step.getStatus())) {
                    ActionStep.markLost(step, repository);
                }
            }
            if (isOpen(earlier.getStatus())) {
                earlier.setStatus(BatchStatus.FAILED);
                earlier.setExitStatus(ExitStatus.FAILED);
                earlier.setEndTime(LocalDateTime.now(ZoneId.systemDefault()));
                repository.update(earlier);
            }
        }
    }

    private static JobOperator operator(BatchTransaction transaction) {
        TaskExecutorJobOperator operator = new TaskExecutorJobOperator();
        operator.setJobRepository(transaction.repository());
        operator.setTaskExecutor(new SyncTaskExecutor());
        operator.setObservationRegistry(ObservationRegistry.NOOP);
        return operator;
    }

    private Job build(JobAttempt attempt, BatchTransaction transaction) {
        JobBuilder job = new JobBuilder(attempt.record().type(), transaction.repository());
        if (attempt.definition() instanceof SimpleJob simple) {
            return job.start(new ActionStep("work", transaction, attempt, step -> {
                        attempt.checkFence();
                        attempt.stage(attempt.dryRun() ? "planning" : "running");
                        attempt.succeed(attempt.dryRun() ? simple.preview(attempt) : simple.run(attempt));
                    }))
                    .build();
        }
        PartitionedJobSteps<?, ?, ?> steps = attempt.partitionedSteps().orElseThrow();
        JobExecutionDecider hasGroups = (execution, plan) -> attempt.hasEnded() ? ENDED : FlowExecutionStatus.COMPLETED;
        return job.flow(new ActionStep("plan", transaction, attempt, step -> plan(steps)))
                .next(hasGroups)
                .on(ENDED.getName())
                .end()
                .from(hasGroups)
                .on("*")
                .to(partitionedStep(steps, transaction))
                .next(new ActionStep("complete", transaction, attempt, step -> steps.complete()))
                .end()
                .build();
    }

    /** A single group cannot be spread, so the job ends here if a slot is free. A restart takes the other steps. */
    private void plan(PartitionedJobSteps<?, ?, ?> steps) {
        if (steps.plan() == 1 && executor.runOnlyGroup(steps)) {
            steps.complete();
        }
    }

    /** Spreads the file groups over the workers. They are read when the step starts, as the plan comes before it. */
    private Step partitionedStep(PartitionedJobSteps<?, ?, ?> steps, BatchTransaction transaction) {
        Supplier<GroupPartitioner> partitioner = SingletonSupplier.of(steps::partitioner);
        PartitionHandler handler = (splitter, manager) -> {
            PartitionExecutor.JobPartitions local = executor.open(steps);
            try {
                boolean fitsHere = partitioner.get().groupBytes().size() <= properties.groups();
                int slots = properties.groups()
                        * (fitsHere ? 1 : 1 + workers.others().size());
                KafkaPartitionHandler remote =
                        new KafkaPartitionHandler(steps, local, transaction, repository, properties, clock);
                remote.setGridSize(partitioner.get().gridSize(slots, properties.partitionSize()));
                return remote.handle(splitter, manager);
            } catch (Throwable e) {
                // This must come before the groups are interrupted, or they would seem to have failed by themselves.
                throw steps.attempt().stop(e);
            } finally {
                local.stopAndWait();
                transaction.begin();
            }
        };
        return new StepBuilder("run", transaction.repository())
                .partitioner(
                        PartitionExecutor.STEP, gridSize -> partitioner.get().partition(gridSize))
                .partitionHandler(handler)
                .build();
    }

    private static JobParameters parameters(JobRecord job) {
        return new JobParametersBuilder()
                .addString("job", job.id().toString())
                .addLong("round", (long) job.round())
                .toJobParameters();
    }

    private static boolean isOpen(BatchStatus status) {
        return status.isRunning() || status == BatchStatus.UNKNOWN;
    }
}
