package io.dredge.service.events;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.stereotype.Component;

/** Sends hints about work that PostgreSQL already holds. The caller never waits for Kafka, and a hint may be lost. */
@Component
public class WorkNotifier implements DisposableBean {
    private static final Logger LOG = LoggerFactory.getLogger(WorkNotifier.class);

    private final KafkaTemplate<String, String> kafka;
    private final ThreadPoolExecutor sender = new ThreadPoolExecutor(
            1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(1_000), new ThreadPoolExecutor.DiscardPolicy());

    WorkNotifier(KafkaTemplate<String, String> kafka) {
        this.kafka = kafka;
    }

    public void send(String topic, String key, String value) {
        sender.execute(() -> {
            try {
                kafka.send(topic, key, value);
            } catch (RuntimeException e) {
                LOG.debug("Kafka did not take a message for {}", topic, e);
            }
        });
    }

    @Override
    public void destroy() {
        sender.shutdownNow();
    }
}
