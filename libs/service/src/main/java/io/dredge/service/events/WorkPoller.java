package io.dredge.service.events;

import io.dredge.store.work.PendingWork;
import io.dredge.store.work.WorkKind;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Asks PostgreSQL once a second, with one statement, whether any loop of this process has work, and runs those that
 * have. It finds the work that comes due with time, and the work whose Kafka message was lost.
 */
@Component
public class WorkPoller {
    /** Every task runs this often in any case, so that work which a condition overlooks is only delayed. */
    static final int LONGEST_REST_SECONDS = 300;

    private final PendingWork pending;
    private final Executor threads;
    private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
    private long polls;

    @Autowired
    WorkPoller(PendingWork pending, TaskScheduler scheduler, Clock clock) {
        this(pending, task -> scheduler.schedule(task, clock.instant()));
    }

    WorkPoller(PendingWork pending, Executor threads) {
        this.pending = pending;
        this.threads = threads;
    }

    /** Runs a task at the next poll, each second while there is work of a kind, and once more when it has gone. */
    public void subscribe(WorkKind kind, Runnable task) {
        subscribe(kind, 1, task);
    }

    /** The same, for a task that is to run only once in this many seconds. No task runs twice at the same time. */
    public void subscribe(WorkKind kind, int everySeconds, Runnable task) {
        subscriptions.add(new Subscription(kind, everySeconds, task));
    }

    @Scheduled(fixedDelay = 1_000)
    synchronized void poll() {
        polls++;
        List<Subscription> due = subscriptions.stream()
                .filter(subscription -> polls % subscription.everySeconds == 0 && !subscription.running.get())
                .toList();
        Set<WorkKind> found = pending.among(
                due.stream().map(subscription -> subscription.kind).collect(Collectors.toSet()));
        try {
            due.forEach(subscription -> subscription.polled(found.contains(subscription.kind)));
        } catch (TaskRejectedException stopping) {
            subscriptions.clear();
        }
    }

    private final class Subscription {
        final WorkKind kind;
        final int everySeconds;
        final Runnable task;
        final AtomicBoolean running = new AtomicBoolean();
        private boolean hadWork = true;
        private long lastRun;

        Subscription(WorkKind kind, int everySeconds, Runnable task) {
            this.kind = kind;
            this.everySeconds = everySeconds;
            this.task = task;
        }

        void polled(boolean hasWork) {
            if (hasWork || hadWork || polls - lastRun >= LONGEST_REST_SECONDS) {
                lastRun = polls;
                running.set(true);
                threads.execute(() -> {
                    try {
                        task.run();
                    } finally {
                        running.set(false);
                    }
                });
            }
            hadWork = hasWork;
        }
    }
}
