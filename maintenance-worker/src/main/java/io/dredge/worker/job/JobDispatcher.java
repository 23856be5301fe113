package io.dredge.worker.job;

import io.dredge.service.errors.FailureClassifier;
import io.dredge.service.events.KafkaTopics;
import io.dredge.service.events.WorkPoller;
import io.dredge.store.job.JobLeases;
import io.dredge.store.job.JobQueue;
import io.dredge.store.job.JobRecord;
import io.dredge.store.job.JobViews;
import io.dredge.store.job.WorkerRegistry;
import io.dredge.store.work.WorkKind;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.TopicPartition;
import org.springframework.stereotype.Component;
import org.springframework.transaction.event.TransactionalEventListener;

/**
 * Starts jobs while this worker has room, and keeps their leases. Kafka wakes it, and so does the {@link WorkPoller}.
 */
@Component
class JobDispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(JobDispatcher.class);
    private static final int HEARTBEATS_PER_LEASE = 4;

    private final JobLeases leases;
    private final JobRunner runner;
    private final PartitionExecutor partitions;
    private final JobQueue queue;
    private final List<String> awaitedTypes;
    private final List<String> typesThatHoldNoTable;
    private final WorkerRegistry workers;
    private final JobViews views;
    private final ApplicationEventPublisher events;
    private final WorkerProperties properties;

    // Its own thread: a lease must not lapse because sweeps fill the shared scheduler.
    private final ScheduledExecutorService loop =
            Executors.newSingleThreadScheduledExecutor(WorkerThreads.named("dispatcher"));
    // Nor may it lapse while a partition's heartbeat waits for a row that a paused worker has locked.
    private final ScheduledExecutorService heartbeats =
            Executors.newSingleThreadScheduledExecutor(WorkerThreads.named("heartbeat"));
    private final ExecutorService threads = Executors.newCachedThreadPool(WorkerThreads.named("job"));
    private final Set<UUID> running = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean woken = new AtomicBoolean();
    private final AtomicBoolean hasRequests = new AtomicBoolean();
    private long nextHeartbeat = System.nanoTime();
    private volatile boolean accepting;

    JobDispatcher(
            JobLeases leases,
            JobRunner runner,
            PartitionExecutor partitions,
            JobQueue queue,
            JobAttemptFactory attempts,
            WorkerRegistry workers,
            JobViews views,
            ApplicationEventPublisher events,
            WorkPoller poller,
            WorkerProperties properties) {
        this.leases = leases;
        this.runner = runner;
        this.partitions = partitions;
        this.queue = queue;
        awaitedTypes = attempts.types(JobDefinition::isAwaited);
        typesThatHoldNoTable = attempts.types(definition -> !definition.holdsTable());
        this.workers = workers;
        this.views = views;
        this.events = events;
        this.properties = properties;
        poller.subscribe(WorkKind.JOBS, this::requested);
    }

    @EventListener(ApplicationReadyEvent.class)
    void start() {
        accepting = true;
        requested();
        loop.scheduleWithFixedDelay(() -> guarded(this::tick), 0, 1, TimeUnit.SECONDS);
        heartbeats.scheduleWithFixedDelay(() -> guarded(partitions::supervise), 0, 1, TimeUnit.SECONDS);
    }

    @EventListener(ContextClosedEvent.class)
    void stop() throws InterruptedException {
        accepting = false;
        loop.shutdown();
        heartbeats.shutdown();
        loop.awaitTermination(2, TimeUnit.SECONDS);
        guarded(() -> {
            leases.releaseAll();
            workers.leave();
        });
        partitions.stopAll();
        threads.shutdown();
        threads.awaitTermination(3, TimeUnit.SECONDS);
    }

    @KafkaListener(
            topicPartitions = @TopicPartition(topic = KafkaTopics.JOBS, partitions = "0"),
            properties = "auto.offset.reset=latest")
    void announced(String jobId) {
        requested();
    }

    private void requested() {
        hasRequests.set(true);
        wake();
    }

    @TransactionalEventListener(classes = JobQueue.Changed.class, fallbackExecution = true)
    void wake() {
        if (accepting && !woken.getAndSet(true)) {
            loop.execute(() -> {
                woken.set(false);
                guarded(this::dispatch);
            });
        }
    }

    private void tick() {
        if (!running.isEmpty()) {
            leases.renew(running, properties.lease());
        }
        long now = System.nanoTime();
        if (now - nextHeartbeat >= 0) {
            workers.heartbeat(properties.lease());
            nextHeartbeat = now + properties.lease().toNanos() / HEARTBEATS_PER_LEASE;
        }
    }

    private void dispatch() {
        if (hasRequests.getAndSet(false)) {
            queue.admitRequests();
            queue.endUnwanted().forEach(this::publishIfEnded);
        }
        while (accepting) {
            boolean full = running.size() >= properties.jobs();
            if (full && awaitedTypes.isEmpty()) {
                return;
            }
            Optional<JobRecord> claimed =
                    leases.claim(full ? awaitedTypes : List.of(), typesThatHoldNoTable, running, properties.lease());
            if (claimed.isEmpty()) {
                return;
            }
            running.add(claimed.get().id());
            threads.execute(() -> lead(claimed.get()));
        }
    }

    private void lead(JobRecord job) {
        try {
            guarded(() -> {
                runner.run(job);
                publishIfEnded(job.id());
            });
        } finally {
            running.remove(job.id());
            wake();
        }
    }

    private void publishIfEnded(UUID job) {
        views.find(job)
                .filter(view -> view.status().isFinished())
                .map(JobEnded::new)
                .ifPresent(events::publishEvent);
    }

    /** Whatever fails here is made good later: by the next poll, or by whoever takes over the lapsed lease. */
    private static void guarded(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.warn("Jobs could not be dispatched or recorded", FailureClassifier.forLog(e));
        }
    }
}
