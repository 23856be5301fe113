package io.dredge.worker.job;

import io.dredge.core.commit.JobFence;
import io.dredge.service.events.KafkaTopics;
import io.dredge.service.events.WorkNotifier;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.batch.integration.partition.StepExecutionRequest;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.TopicPartition;
import org.springframework.stereotype.Component;

/** Carries requests for partitions over Kafka to every worker. The key is the job, the value the attempt and step. */
@Component
class PartitionRequests {
    private final WorkNotifier kafka;
    private final PartitionExecutor executor;

    PartitionRequests(WorkNotifier kafka, PartitionExecutor executor) {
        this.kafka = kafka;
        this.executor = executor;
    }

    void send(JobFence fence, StepExecutionRequest request) {
        kafka.send(
                KafkaTopics.PARTITIONS, fence.job().toString(), fence.attempt() + " " + request.getStepExecutionId());
    }

    @KafkaListener(
            topicPartitions = @TopicPartition(topic = KafkaTopics.PARTITIONS, partitions = "0"),
            properties = "auto.offset.reset=latest")
    void receive(ConsumerRecord<String, String> message) {
        String[] value = message.value().split(" ", 2);
        executor.join(new JobFence(UUID.fromString(message.key()), Integer.parseInt(value[0])))
                .ifPresent(
                        job -> job.submit(new StepExecutionRequest(PartitionExecutor.STEP, Long.parseLong(value[1]))));
    }
}
