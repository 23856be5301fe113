package io.dredge.coordinator.queue;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dredge.coordinator.CoordinatorProperties;
import io.dredge.store.table.ManagedTableRow;
import io.dredge.store.table.ManagedTableStore;
import io.dredge.store.table.TableTurns;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The commits that wait for one table on this coordinator. Any thread may add to it, and one at a time takes a
 * {@link #step}. Whose turn it is lives in the table's row, so a writer's retry may reach any coordinator.
 */
final class TableQueue {
    enum Next {
        AT_ONCE,
        AFTER_A_PAUSE,
        NOTHING_WAITS
    }

    private static final int LARGEST_STEP = 128;

    private final UUID key;
    private final ManagedTableStore rows;
    private final CoordinatorProperties settings;
    private final MeterRegistry metrics;
    private final RetryHoldPolicy holdPolicy;
    private final Cache<String, QueueEntry.SentBack> sentBack = Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofMinutes(5))
            .maximumSize(10_000)
            .executor(Runnable::run)
            .build();
    private final Queue<QueueEntry> arrivals = new ConcurrentLinkedQueue<>();
    private final List<QueueEntry> waiting = new ArrayList<>();
    /** Writers whose commit has landed, by the maintenance that lands behind them before they are answered. */
    private final Map<String, List<QueueEntry>> keptBack = new HashMap<>();

    TableQueue(UUID key, ManagedTableStore rows, CoordinatorProperties settings, MeterRegistry metrics) {
        this.key = key;
        this.rows = rows;
        this.settings = settings;
        this.metrics = metrics;
        holdPolicy = new RetryHoldPolicy(settings.shortestTurn());
    }

    CompletableFuture<ManagedTableRow> add(QueuedCommit commit, long ticket, long deadline) {
        String writer = commit.writer();
        QueueEntry.SentBack before = writer == null ? null : sentBack.asMap().remove(writer);
        if (before != null && before.sentAt() != 0) {
            holdPolicy.returned(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - before.sentAt()));
        }
        QueueEntry.SentBack place = Objects.requireNonNullElse(before, new QueueEntry.SentBack(ticket, 0, 0));
        QueueEntry waiter =
                new QueueEntry(commit, place.ticket(), place.strikes(), deadline, new CompletableFuture<>());
        arrivals.add(waiter);
        return waiter.answer();
    }

    Next step() {
        for (QueueEntry arrived = arrivals.poll(); arrived != null; arrived = arrivals.poll()) {
            waiting.add(arrived);
        }
        waiting.removeIf(waiter -> waiter.answer().isDone());
        if (waiting.isEmpty() && keptBack.isEmpty()) {
            return Next.NOTHING_WAITS;
        }
        waiting.sort(Comparator.comparingLong(QueueEntry::ticket));
        try {
            return serve(rows.require(key));
        } catch (RuntimeException | Error e) {
            fail(e);
            return Next.AT_ONCE;
        }
    }

    /** Answers everybody. A writer that was kept back has committed, and finds that out by itself. */
    private void fail(Throwable cause) {
        keptBack.values().forEach(waiting::addAll);
        Stream.concat(arrivals.stream(), waiting.stream()).forEach(waiter -> waiter.refuse(cause));
        keptBack.clear();
    }

    private Next serve(ManagedTableRow row) {
        for (String turn : List.copyOf(keptBack.keySet())) {
            if (!row.turns().isHeldFor(turn)) {
                Objects.requireNonNull(keptBack.remove(turn))
                        .forEach(waiter -> waiter.answer().complete(row));
            }
        }
        waiting.removeIf(waiter -> waiter.isOverdue() && !mayGoNow(waiter, row) && sendBackOverdue(waiter));
        QueueEntry next = waiting.stream()
                .filter(waiter -> mayGoNow(waiter, row))
                .findFirst()
                .orElse(null);
        if (next == null) {
            if (waiting.isEmpty()) {
                return keptBack.isEmpty() ? Next.AT_ONCE : Next.AFTER_A_PAUSE;
            }
            next = waiting.get(0);
            if (row.turns().hold() != null || row.claim() < next.ticket()) {
                claim(next, row);
                return Next.AFTER_A_PAUSE;
            }
        }
        attempt(next, row);
        if (next.answer().isDone() && row.claim() == next.ticket()) {
            rows.withdraw(key, next.ticket());
        }
        return Next.AT_ONCE;
    }

    /** Keeps another coordinator from giving every turn to its own writers. */
    private void claim(QueueEntry first, ManagedTableRow row) {
        TableTurns.Hold hold = row.turns().hold();
        boolean givenHere = hold != null && sentBack.getIfPresent(hold.holders().get(0)) != null;
        if (!givenHere && first.ticket() <= row.claim()) {
            rows.claim(key, first.ticket());
        }
    }

    private static boolean mayGoNow(QueueEntry waiter, ManagedTableRow row) {
        QueuedCommit commit = waiter.commit();
        boolean gone = row.dropped() && !(commit instanceof QueueEntry.Lock);
        return gone
                || commit.writer() == null
                || commit.onlyInTurn()
                || row.turns().isHeldFor(commit.writer());
    }

    private boolean sendBackOverdue(QueueEntry waiter) {
        sentBack.put(
                requireNonNull(waiter.commit().writer()),
                new QueueEntry.SentBack(waiter.ticket(), waiter.strikes(), 0));
        QueueOutcome.OVERDUE.counter(metrics).increment();
        waiter.refuse(new CommitConflictException(
                "Other writers are ahead in the table's queue. Try again: the place is kept", false));
        return true;
    }

    private void attempt(QueueEntry waiter, ManagedTableRow row) {
        QueuedCommit commit = waiter.commit();
        try {
            if (commit instanceof QueueEntry.Lock lock) {
                TableTurns locked = row.turns()
                        .locked(lock.writer(), row.now() + lock.length().toMillis());
                rows.setTurns(row, locked, 0).ifPresent(waiter.answer()::complete);
                return;
            }
            Optional<QueuedCommit.Draft> draft = commit.draft(row);
            if (draft.isEmpty()) {
                // The first copy of a repeated request may be kept back, and this one must not hear sooner.
                answer(waiter, row);
            } else if (commit.onlyInTurn() && !row.turns().isHeldFor(commit.writer())) {
                throw new TurnExpiredException();
            } else {
                land(waiter, draft.get(), row);
            }
        } catch (CommitConflictException lost) {
            lose(waiter, lost, row);
        } catch (RuntimeException | Error e) {
            QueueOutcome.FAILED.counter(metrics).increment();
            waiter.refuse(e);
        }
    }

    private void land(QueueEntry first, QueuedCommit.Draft draft, ManagedTableRow row) {
        TableTurns turns = turnsAfter(first, row);
        List<QueueEntry> step = new ArrayList<>(List.of(first));
        if (turns.hold() == null) {
            for (QueueEntry next : waiting) {
                if (next != first && step.size() < LARGEST_STEP && draft.absorb(next.commit())) {
                    step.add(next);
                }
            }
        }
        try {
            draft.store(turns).ifPresent(stored -> {
                QueueOutcome.COMMITTED.counter(metrics).increment(step.size());
                waiting.removeAll(step);
                step.forEach(waiter -> answer(waiter, stored));
            });
        } catch (RuntimeException e) {
            // The outcome may be unknown, so none of them may be told later that it lost a race.
            step.subList(1, step.size()).forEach(waiter -> waiter.refuse(e));
            throw e;
        }
    }

    private void answer(QueueEntry waiter, ManagedTableRow row) {
        TableTurns.Hold hold = row.turns().hold();
        if (hold != null && hold.writerWaits() && waiter.commit().rowLevelWriter() != null) {
            waiting.remove(waiter);
            keptBack.computeIfAbsent(hold.holders().get(0), turn -> new ArrayList<>())
                    .add(waiter);
        } else {
            waiter.answer().complete(row);
        }
    }

    private TableTurns turnsAfter(QueueEntry waiter, ManagedTableRow row) {
        QueuedCommit commit = waiter.commit();
        TableTurns turns = row.turns();
        TableTurns.Hold hold = turns.hold();
        if (hold != null && hold.forRetry() && turns.isHeldFor(commit.writer())) {
            turns = turns.released(requireNonNull(commit.writer()));
        }
        long length = settings.maintenanceTurn().toMillis();
        String application = commit.rowLevelWriter();
        if (application != null) {
            if (waiting.stream()
                    .anyMatch(other -> other.commit().rowLevelWriter() != null
                            && !Objects.equals(other.commit().writer(), commit.writer()))) {
                turns = turns.raced(row.now());
            }
            turns = turns.statementEnded(
                    application, row.now(), settings.firstStatement().toMillis(), length);
        }
        return turns.offered(row.now(), length);
    }

    /** Holds the table for the writer's retry, and only then tells it to retry. */
    private void lose(QueueEntry waiter, CommitConflictException cause, ManagedTableRow row) {
        String writer = waiter.commit().writer();
        if (writer != null) {
            TableTurns turns = row.turns();
            TableTurns.Hold hold = turns.hold();
            // Only a writer that came back late gets a longer turn: one that can never land must not hold the table.
            if (hold == null) {
                turns = turns.heldForRetry(called(waiter), row.now() + holdPolicy.give(waiter.strikes()));
            } else if (hold.forRetry() && waiter.strikes() > 0) {
                turns = turns.heldForRetry(List.of(writer), row.now() + holdPolicy.give(0));
            }
            if (cause.byRowLevelWriter() && waiter.commit().rowLevelWriter() != null) {
                turns = turns.raced(row.now());
            }
            if (rows.setTurns(row, turns, 1).isEmpty()) {
                return;
            }
            sentBack.put(writer, new QueueEntry.SentBack(waiter.ticket(), waiter.strikes() + 1, System.nanoTime()));
        }
        QueueOutcome.CONFLICT.counter(metrics).increment();
        waiter.refuse(cause);
    }

    /** Who shares the waiter's turn. The others are tried by the next steps, and sent back if they are stale too. */
    private List<String> called(QueueEntry first) {
        return Stream.concat(
                        Stream.of(first),
                        waiting.stream()
                                .filter(other -> other.strikes() == 0 && !(other.commit() instanceof QueueEntry.Lock)))
                .flatMap(waiter -> Stream.ofNullable(waiter.commit().writer()))
                .distinct()
                .limit(first.strikes() == 0 ? holdPolicy.width() : 1)
                .toList();
    }
}
