package io.dredge.worker.job;

import io.dredge.core.commit.JobFence;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.service.events.KafkaTopics;
import io.dredge.service.events.WorkNotifier;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.batch.core.job.JobExecution;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.Step;
import org.springframework.batch.core.step.StepExecution;
import org.springframework.batch.integration.partition.StepExecutionRequest;
import org.springframework.batch.integration.partition.StepExecutionRequestHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.TopicPartition;
import org.springframework.stereotype.Component;

/**
 * Spring Batch's remote partitioning, over Kafka. A partition is one worker's share of a job: that worker takes groups
 * until none is free, so a fast worker takes more, and a lost message only leaves more for the others.
 */
@Component
class RemotePartitions {
    private static final String STEP = "run-partition";
    private static final String ATTEMPT = "attempt";

    private final JobRepository repository;
    private final WorkNotifier announcer;
    private final WorkerRegistry workers;
    private final JobClaims claims;
    private final JobAttemptRunnerFactory runnerFactory;
    private final FileGroupExecutor groupExecutor;
    private final StepExecutionRequestHandler handler = new StepExecutionRequestHandler();
    private final ExecutorService threads = Executors.newCachedThreadPool(WorkerThreads.named("partition"));

    RemotePartitions(
            JobRepository repository,
            WorkNotifier announcer,
            WorkerRegistry workers,
            JobClaims claims,
            JobAttemptRunnerFactory runnerFactory,
            FileGroupExecutor groupExecutor) {
        this.repository = repository;
        this.announcer = announcer;
        this.workers = workers;
        this.claims = claims;
        this.runnerFactory = runnerFactory;
        this.groupExecutor = groupExecutor;
        Step step = new ActionStep(STEP, repository, this::run);
        handler.setJobRepository(repository);
        handler.setStepLocator(name -> step);
    }

    void offer(JobExecution execution, JobFence fence, UUID worker) {
        StepExecution partition = repository.createStepExecution(STEP + ":" + worker, execution);
        partition.getExecutionContext().putInt(ATTEMPT, fence.attempt());
        repository.updateExecutionContext(partition);
        announcer.send(KafkaTopics.PARTITIONS, worker.toString(), Long.toString(partition.getId()));
    }

    @KafkaListener(
            topicPartitions = @TopicPartition(topic = KafkaTopics.PARTITIONS, partitions = "0"),
            properties = "auto.offset.reset=latest")
    void receive(ConsumerRecord<String, String> offer) {
        if (workers.self().toString().equals(offer.key())) {
            StepExecutionRequest request = new StepExecutionRequest(STEP, Long.parseLong(offer.value()));
            threads.execute(() -> handler.handle(request));
        }
    }

    private void run(StepExecution partition) {
        JobFence fence = new JobFence(
                BatchJobs.jobId(partition), partition.getExecutionContext().getInt(ATTEMPT));
        Optional<JobRecord> job = claims.find(fence);
        if (job.isEmpty()) {
            return;
        }
        try (FileGroupExecutor.Submission submission = groupExecutor.start(runnerFactory.open(job.get(), false))) {
            submission.await(Duration.ofMillis(Long.MAX_VALUE));
        } catch (InterruptedException | RuntimeException e) {
            throw FailureClassifier.forLog(e);
        }
    }
}
