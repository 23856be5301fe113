package io.dredge.service.events;

import java.util.List;
import org.apache.kafka.clients.admin.NewTopic;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.kafka.KafkaException;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Dredge's Kafka topics. They are created in the background, so that a service starts while Kafka is down. */
@Component
public class KafkaTopics {
    /** One event for each commit, keyed by table. */
    public static final String COMMITS = "dredge.commits";
    /** Ids of jobs that were requested or cancelled. One partition, which every worker reads. */
    public static final String JOBS = "dredge.jobs";
    /** Spring Batch's requests to run a partition of a job. One partition, which every worker reads. */
    public static final String PARTITIONS = "dredge.partitions";

    private static final Logger LOG = LoggerFactory.getLogger(KafkaTopics.class);
    private static final List<NewTopic> ALL = List.of(
            TopicBuilder.name(COMMITS).partitions(4).build(),
            TopicBuilder.name(JOBS).partitions(1).build(),
            TopicBuilder.name(PARTITIONS).partitions(1).build());

    private final KafkaAdmin admin;
    private volatile boolean created;

    KafkaTopics(KafkaAdmin admin) {
        this.admin = admin;
    }

    @Scheduled(fixedDelay = 5_000)
    void create() {
        try {
            if (!created) {
                admin.createOrModifyTopics(ALL.toArray(NewTopic[]::new));
                created = true;
            }
        } catch (KafkaException e) {
            LOG.warn("Cannot create the Kafka topics yet: {}", e.getMessage());
        }
    }
}
