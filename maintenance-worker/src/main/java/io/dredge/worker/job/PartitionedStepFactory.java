package io.dredge.worker.job;

import io.dredge.store.job.WorkerRegistry;
import java.time.Clock;
import org.springframework.batch.core.partition.PartitionHandler;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.Step;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.stereotype.Component;

/** Builds the partitioned step, which spreads a job's file groups over the workers. */
@Component
record PartitionedStepFactory(
        JobRepository repository,
        PartitionExecutor executor,
        PartitionRequests requests,
        WorkerRegistry workers,
        WorkerProperties properties,
        Clock clock) {

    /** The groups are read when the step starts, as the plan comes before it. */
    Step create(String name, PartitionedJobSteps<?, ?, ?> steps) {
        PartitionHandler handler = (splitter, manager) -> {
            try (PartitionExecutor.JobPartitions local = executor.open(steps)) {
                int slots = properties.groups() * (1 + workers.others().size());
                KafkaPartitionHandler remote = new KafkaPartitionHandler(steps, local, this);
                remote.setGridSize(steps.partitioner().gridSize(slots, properties.partitionSize()));
                return remote.handle(splitter, manager);
            } catch (Throwable e) {
                throw steps.attempt().stop(e);
            }
        };
        return new StepBuilder(name, repository)
                .partitioner(
                        PartitionExecutor.STEP, gridSize -> steps.partitioner().partition(gridSize))
                .partitionHandler(handler)
                .build();
    }
}
