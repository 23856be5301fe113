package io.dredge.coordinator.events;

import io.dredge.coordinator.CoordinatorProperties;
import io.dredge.service.events.KafkaTopics;
import io.dredge.service.events.WorkPoller;
import io.dredge.store.commit.CommitLog;
import io.dredge.store.commit.CommitLog.Unsent;
import io.dredge.store.work.WorkKind;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;

/** Sends the commit events in the outbox to Kafka. */
@Component
class CommitEventRelay {
    private static final Logger LOG = LoggerFactory.getLogger(CommitEventRelay.class);
    private static final int BATCH = 500;
    private static final long SEND_SECONDS = 5;

    private final CommitLog log;
    private final TransactionTemplate transactions;
    private final KafkaTemplate<String, String> kafka;
    private final Duration keepChanges;
    private final AtomicBoolean stalled = new AtomicBoolean();
    private final AtomicBoolean woken = new AtomicBoolean();

    CommitEventRelay(
            CommitLog log,
            TransactionTemplate transactions,
            KafkaTemplate<String, String> kafka,
            WorkPoller poller,
            MeterRegistry metrics,
            CoordinatorProperties settings) {
        keepChanges = settings.keepChanges();
        this.log = log;
        this.transactions = transactions;
        this.kafka = kafka;
        metrics.gauge("dredge.commit.outbox", log, CommitLog::countUnsent);
        poller.subscribe(WorkKind.COMMIT_EVENTS, this::wake);
    }

    @Scheduled(initialDelay = 10, fixedDelay = 60, timeUnit = TimeUnit.MINUTES)
    void forgetOldChanges() {
        log.forgetOlderThan(keepChanges);
    }

    @TransactionalEventListener(classes = CommitLog.Added.class, fallbackExecution = true)
    void wake() {
        woken.set(true);
    }

    @Scheduled(fixedDelay = 250)
    void relay() {
        if (!woken.getAndSet(false)) {
            return;
        }
        try {
            int sent;
            do {
                sent = transactions.execute(status -> sendBatch());
            } while (sent == BATCH);
        } catch (RuntimeException e) {
            stall(e);
        }
    }

    private int sendBatch() {
        List<Unsent> left = new ArrayList<>(log.takeUnsent(BATCH));
        if (left.isEmpty()) {
            return 0;
        }
        List<Unsent> sent = new ArrayList<>();
        try {
            while (!left.isEmpty()) {
                // One event for each table at a time, so that a failed send is never overtaken.
                Set<String> tables = new HashSet<>();
                List<Unsent> round = left.stream()
                        .filter(entry -> tables.add(entry.tableKey()))
                        .toList();
                CompletableFuture.allOf(round.stream()
                                .map(entry -> kafka.send(KafkaTopics.COMMITS, entry.tableKey(), entry.event()))
                                .toArray(CompletableFuture[]::new))
                        .orTimeout(SEND_SECONDS, TimeUnit.SECONDS)
                        .join();
                sent.addAll(round);
                left.removeAll(Set.copyOf(round));
            }
            stalled.set(false);
        } catch (RuntimeException e) {
            stall(e);
        }
        return log.removeSent(sent);
    }

    private void stall(RuntimeException cause) {
        if (!stalled.getAndSet(true)) {
            LOG.warn("Commit events wait in the outbox: {}", cause.toString());
        }
    }
}
