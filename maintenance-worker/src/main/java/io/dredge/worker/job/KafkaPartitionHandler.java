package io.dredge.worker.job;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.service.errors.FailureClassifier;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.job.JobExecution;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.StepExecution;
import org.springframework.batch.integration.partition.MessageChannelPartitionHandler;
import org.springframework.batch.integration.partition.StepExecutionRequest;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.integration.IntegrationMessageHeaderAccessor;
import org.springframework.integration.core.MessagingTemplate;
import org.springframework.messaging.Message;

/**
 * The manager's side of remote partitioning. Each request goes both to this worker and, over Kafka, to all others, so a
 * lost message only leaves more for this worker. While Spring Batch waits for the partitions, this commits finished
 * groups and fails the partitions of workers that have stopped, which the job's next attempt then restarts.
 */
final class KafkaPartitionHandler extends MessageChannelPartitionHandler {
    private static final Duration COMMIT_CHECK = Duration.ofMillis(250);

    /** A running partition's version goes up with each of its worker's heartbeats. */
    private record Heartbeat(int version, Instant seen) {}

    private final PartitionedJobSteps<?, ?, ?> steps;
    private final PartitionExecutor.JobPartitions local;
    private final BatchTransaction transaction;
    private final JobRepository repository;
    private final WorkerProperties properties;
    private final Clock clock;
    private final Map<Long, Heartbeat> heartbeats = new HashMap<>();

    KafkaPartitionHandler(
            PartitionedJobSteps<?, ?, ?> steps,
            PartitionExecutor.JobPartitions local,
            BatchTransaction transaction,
            JobRepository repository,
            WorkerProperties properties,
            Clock clock)
            throws Exception {
        this.steps = steps;
        this.local = local;
        this.transaction = transaction;
        this.repository = repository;
        this.properties = properties;
        this.clock = clock;
        setStepName(PartitionExecutor.STEP);
        setJobRepository(repository);
        setMessagingOperations(new MessagingTemplate((request, timeout) -> send(request)));
        afterPropertiesSet();
    }

    @Override
    protected Set<StepExecution> doHandle(StepExecution manager, Set<StepExecution> partitions) throws Exception {
        // Other threads and workers are about to read the partitions.
        transaction.commit();
        Set<StepExecution> inOrder = new TreeSet<>(Comparator.comparing(StepExecution::getId));
        inOrder.addAll(partitions);
        // Each look at the job repository reads every partition.
        long pollMillis = 25 + 3L * partitions.size();
        setPollInterval(pollMillis);
        FutureTask<Set<StepExecution>> finished = new FutureTask<>(() -> super.doHandle(manager, inOrder));
        WorkerThreads.named("partitions").newThread(finished).start();
        try {
            Instant lastCommit = clock.instant();
            Instant lastCheck = lastCommit;
            while (true) {
                try {
                    return requireCompleted(finished.get(COMMIT_CHECK.toMillis(), TimeUnit.MILLISECONDS));
                } catch (TimeoutException stillRunning) {
                    steps.attempt().requireNotStopped();
                }
                Instant now = clock.instant();
                boolean overdue = now.isAfter(lastCommit.plus(properties.commitInterval()));
                if (steps.commitEarly(overdue ? 1 : properties.commitGroups())) {
                    lastCommit = clock.instant();
                }
                if (now.isAfter(lastCheck.plusMillis(500 + pollMillis))) {
                    checkPartitions(manager, inOrder);
                    lastCheck = now;
                }
            }
        } catch (ExecutionException e) {
            throw FailureClassifier.classify(Objects.requireNonNullElse(e.getCause(), e));
        } finally {
            finished.cancel(true);
        }
    }

    private static Set<StepExecution> requireCompleted(Set<StepExecution> partitions) {
        String planAgain = ActionStep.PLAN_AGAIN.getExitCode();
        if (partitions.stream()
                .anyMatch(partition -> partition.getExitStatus().getExitCode().equals(planAgain))) {
            throw new DredgeException(ErrorCode.COMMIT_REFUSED, "The table changed while it was read");
        }
        if (partitions.stream().anyMatch(partition -> partition.getStatus() != BatchStatus.COMPLETED)) {
            throw new DredgeException(ErrorCode.UNAVAILABLE, "Another worker's part of the job failed");
        }
        return partitions;
    }

    private boolean send(Message<?> message) {
        StepExecutionRequest request = (StepExecutionRequest) message.getPayload();
        IntegrationMessageHeaderAccessor headers = new IntegrationMessageHeaderAccessor(message);
        local.submit(request);
        if (headers.getSequenceNumber() >= properties.groups()) {
            local.offerToOthers(request);
        }
        if (headers.getSequenceNumber() == headers.getSequenceSize() - 1) {
            // Polling begins after the last request, and would be in vain while this worker still has partitions.
            local.awaitIdle();
        }
        return true;
    }

    /** Offers the waiting partitions again, for workers that have joined, and fails those without a heartbeat. */
    private void checkPartitions(StepExecution manager, Set<StepExecution> partitions) {
        Instant now = clock.instant();
        JobExecution stored = Objects.requireNonNull(repository.getJobExecution(manager.getJobExecutionId()));
        for (StepExecution partition : stored.getStepExecutions()) {
            if (!partitions.contains(partition) || !partition.getStatus().isRunning()) {
                continue;
            }
            if (partition.getStatus() == BatchStatus.STARTING) {
                StepExecutionRequest request = new StepExecutionRequest(PartitionExecutor.STEP, partition.getId());
                local.submit(request);
                local.offerToOthers(request);
                continue;
            }
            Heartbeat last = heartbeats.merge(
                    partition.getId(),
                    new Heartbeat(Objects.requireNonNull(partition.getVersion()), now),
                    (earlier, latest) -> earlier.version() == latest.version() ? earlier : latest);
            try {
                if (now.isAfter(last.seen().plus(properties.lease()))) {
                    ActionStep.markLost(partition, repository);
                }
            } catch (OptimisticLockingFailureException aliveAfterAll) {
                heartbeats.remove(partition.getId());
            }
        }
    }
}
