package io.dredge.coordinator.queue;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dredge.coordinator.CoordinatorProperties;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.store.table.ManagedTableRow;
import io.dredge.store.table.ManagedTableStore;
import io.dredge.store.table.TableTurns;
import io.dredge.tables.TurnState;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** One queue for each table, whatever its format. A waiting request is a future, and costs no thread. */
@Component
public class CommitQueues implements SmartLifecycle {
    private final ManagedTableStore rows;
    private final CoordinatorProperties settings;
    private final MeterRegistry metrics;
    private final Timer durations;
    private final ScheduledThreadPoolExecutor threads;
    private final Cache<UUID, QueueStepExecutor> queues;
    private final Map<String, Integer> waitingByCaller = new ConcurrentHashMap<>();
    private final AtomicLong lastTicket = new AtomicLong();
    private volatile boolean running;

    CommitQueues(ManagedTableStore rows, CoordinatorProperties settings, MeterRegistry metrics) {
        this.rows = rows;
        this.settings = settings;
        this.metrics = metrics;
        CustomizableThreadFactory factory = new CustomizableThreadFactory("commit-");
        factory.setDaemon(true);
        threads = new ScheduledThreadPoolExecutor(settings.threads(), factory);
        threads.setKeepAliveTime(1, TimeUnit.MINUTES);
        threads.allowCoreThreadTimeOut(true);
        queues = Caffeine.newBuilder()
                .expireAfterAccess(settings.longestWait().plusMinutes(10))
                .build();
        Stream.of(QueueOutcome.values()).forEach(outcome -> outcome.counter(metrics));
        durations = metrics.timer("dredge.commit.duration");
        metrics.gauge(
                "dredge.commits.waiting",
                waitingByCaller,
                counts -> counts.values().stream().mapToInt(n -> n).sum());
    }

    /**
     * Completes with the table's row once the commit has landed, or with the cause of its refusal.
     *
     * @param caller the credentials that its wait is counted against
     */
    public CompletableFuture<ManagedTableRow> submit(UUID table, String caller, QueuedCommit commit) {
        long deadline = System.nanoTime() + settings.longestWait().toNanos();
        return submit(table, caller, commit, deadline);
    }

    private CompletableFuture<ManagedTableRow> submit(UUID table, String caller, QueuedCommit commit, long deadline) {
        if (waitingByCaller.merge(caller, 1, Integer::sum) > settings.waitingPerToken() || !running) {
            leave(caller);
            QueueOutcome.THROTTLED.counter(metrics).increment();
            throw new DredgeException(
                    ErrorCode.TOO_MANY_REQUESTS,
                    running
                            ? "This token has " + settings.waitingPerToken() + " commits waiting, which is the limit"
                            : "This coordinator is stopping");
        }
        long start = System.nanoTime();
        long ticket = lastTicket.updateAndGet(last -> Math.max(last + 1, System.currentTimeMillis() * 1_000));
        QueueStepExecutor stepper =
                queues.get(table, key -> new QueueStepExecutor(new TableQueue(key, rows, settings, metrics), threads));
        CompletableFuture<ManagedTableRow> answer = stepper.queue()
                .add(commit, ticket, deadline)
                .whenComplete((row, failure) -> {
                    leave(caller);
                    durations.record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
                });
        stepper.wake();
        return answer;
    }

    /**
     * Waits in line, then has the table held until {@link #release} or for {@code length}. The holder can lock again to
     * renew it. Fails with {@link CommitConflictException} after the longest wait, and asking again then keeps the
     * place.
     */
    public CompletableFuture<ManagedTableRow> lock(UUID table, String caller, String holder, Duration length) {
        return submit(table, caller, new QueueEntry.Lock(holder, length));
    }

    /**
     * As {@link #lock}, for a request that waits for several tables, until {@link System#nanoTime} passes a deadline.
     */
    public CompletableFuture<ManagedTableRow> lock(
            UUID table, String caller, String holder, Duration length, long deadline) {
        return submit(table, caller, new QueueEntry.Lock(holder, length), deadline);
    }

    /** Whether a commit that is submitted now would find others ahead of it on this coordinator. */
    public boolean isBusy(UUID table) {
        QueueStepExecutor stepper = queues.getIfPresent(table);
        return stepper != null && stepper.isRunning();
    }

    /** Asks for a turn for maintenance. The request lapses within seconds unless it is repeated. */
    public TurnState ask(UUID table, String turn, boolean behindWriters) {
        long length = settings.maintenanceTurn().toMillis();
        ManagedTableRow row = change(table, now -> now.turns().asked(turn, behindWriters, now.now(), length));
        return row.turns().stateOf(turn, row.now());
    }

    /** Ends a lock or a turn, or withdraws the request for one. */
    public void release(UUID table, String holder) {
        releaseAfter(table, holder, Duration.ZERO);
    }

    /** Leaves the holder no more than {@code rest} of its lock. */
    public void releaseAfter(UUID table, String holder, Duration rest) {
        change(
                table,
                row -> !rest.isZero() && row.turns().isHeldFor(holder)
                        ? row.turns().locked(holder, row.now() + rest.toMillis())
                        : row.turns().released(holder));
        Optional.ofNullable(queues.getIfPresent(table)).ifPresent(QueueStepExecutor::wake);
    }

    /** Notes that an application has begun to read, which for a row-level writer may be its next statement. */
    public void scanned(ManagedTableRow table, String application) {
        if (!table.turns().scanned(application, table.now()).equals(table.turns())) {
            change(table.key(), row -> row.turns().scanned(application, row.now()));
        }
    }

    @Override
    public void start() {
        running = true;
    }

    /** Runs before the web server's graceful shutdown, which lets the waiting commits finish. */
    @Override
    public void stop() {
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    private ManagedTableRow change(UUID table, Function<ManagedTableRow, TableTurns> change) {
        while (true) {
            ManagedTableRow row = rows.require(table);
            TableTurns next = change.apply(row);
            Optional<ManagedTableRow> stored =
                    next.equals(row.turns()) ? Optional.of(row) : rows.setTurns(row, next, 0);
            if (stored.isPresent()) {
                return stored.get();
            }
        }
    }

    private void leave(String caller) {
        waitingByCaller.computeIfPresent(caller, (same, count) -> count == 1 ? null : count - 1);
    }
}
