package io.dredge.worker.erasure;

import io.dredge.service.errors.FailureClassifier;
import io.dredge.service.events.KafkaTopics;
import io.dredge.service.events.WorkPoller;
import io.dredge.store.erasure.ErasureBatchStore;
import io.dredge.store.job.JobOrigin;
import io.dredge.store.work.WorkKind;
import io.dredge.worker.job.JobEnded;
import io.dredge.worker.job.WorkerThreads;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.TopicPartition;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Starts batches and moves them on, each step in one transaction, so that any worker can take the next. Kafka and the
 * end of a batch's last job wake it. While there is a batch or a due request, the {@link WorkPoller} does so too.
 */
@Component
class ErasureOrchestrator {
    private static final Logger LOG = LoggerFactory.getLogger(ErasureOrchestrator.class);
    private static final long REST_PER_TABLE = Duration.ofMillis(10).toNanos();
    private static final long LONGEST_REST = Duration.ofSeconds(30).toNanos();
    private static final int WATCH_SECONDS = 5;

    private final ErasureBatchStore batches;
    private final ErasureBatchSteps steps;
    private final TransactionTemplate transaction;
    private final ScheduledExecutorService loop =
            Executors.newSingleThreadScheduledExecutor(WorkerThreads.named("erasure"));
    private final AtomicBoolean woken = new AtomicBoolean();
    private volatile long restsUntil = System.nanoTime();
    private volatile boolean running;

    ErasureOrchestrator(
            ErasureBatchStore batches,
            ErasureBatchSteps steps,
            TransactionTemplate transaction,
            ReappearanceMonitor watch,
            WorkPoller poller) {
        this.batches = batches;
        this.steps = steps;
        this.transaction = transaction;
        poller.subscribe(WorkKind.ERASURES, this::polled);
        poller.subscribe(WorkKind.WATCHES, WATCH_SECONDS, watch::tick);
    }

    @EventListener(ApplicationReadyEvent.class)
    void start() {
        running = true;
        wake();
    }

    @EventListener(ContextClosedEvent.class)
    void stop() throws InterruptedException {
        running = false;
        loop.shutdown();
        loop.awaitTermination(2, TimeUnit.SECONDS);
    }

    @KafkaListener(
            topicPartitions = @TopicPartition(topic = KafkaTopics.JOBS, partitions = "0"),
            properties = "auto.offset.reset=latest")
    void requested(String id) {
        wake();
    }

    @EventListener
    void jobEnded(JobEnded ended) {
        if (ended.job().origin() == JobOrigin.ERASURE
                && !batches.hasJobsBeside(ended.job().id())) {
            wake();
        }
    }

    /** A pass reads every table of every batch, so large batches get fewer. */
    private void polled() {
        if (System.nanoTime() - restsUntil >= 0) {
            wake();
        }
    }

    private void wake() {
        if (running && !woken.getAndSet(true)) {
            loop.execute(this::advanceAll);
        }
    }

    private void advanceAll() {
        woken.set(false);
        guarded(() -> {
            boolean more = true;
            while (more) {
                more = Boolean.TRUE.equals(transaction.execute(status -> steps.startBatch()));
            }
            Map<UUID, Long> open = batches.open();
            for (UUID id : open.keySet()) {
                guarded(() -> transaction.executeWithoutResult(
                        status -> batches.lock(id).ifPresent(steps::advance)));
            }
            long tables = open.values().stream().mapToLong(Long::longValue).sum();
            restsUntil = System.nanoTime() + Math.min(LONGEST_REST, REST_PER_TABLE * tables);
        });
    }

    /** Whatever fails here is rolled back, and tried again at the next look. */
    private static void guarded(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.warn("Erasures could not be moved on", FailureClassifier.forLog(e));
        }
    }
}
