package io.dredge.hudi.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.commit.JobFence;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.hudi.client.Heartbeat;
import io.dredge.hudi.client.HudiExceptionTranslator;
import io.dredge.hudi.state.HudiTableState;
import io.dredge.hudi.state.InstantTimes;
import io.dredge.hudi.state.WriteSafetyCheck;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Dredge's hold on a table, from the coordinator that gives the writers theirs. */
public final class TableLock {
    private static final System.Logger LOG = System.getLogger(TableLock.class.getName());
    private static final Duration LEASE = Duration.ofSeconds(15);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);
    private static final Duration PAUSE = Duration.ofMillis(200);

    /** Hudi's allowance for clocks that differ. Nobody else may make an instant so soon after one of Dredge's. */
    private static final Duration CLOCK_SKEW = Duration.ofMillis(200);

    private final HudiTableState origin;
    private final @Nullable JobFence fence;
    private final String id;
    private final String path;
    private volatile HudiTableState latest;
    private volatile Instant lastChange = Instant.EPOCH;

    /** The table while it is held. */
    public final class Hold {
        private HudiTableState table = origin.reload();
        private final String headAtStart = table.head().orElse("");
        private boolean changed;
        private @Nullable String committed;

        public HudiTableState table() {
            return table;
        }

        /** Fails unless the lease still runs and the job's attempt is still the running one. */
        public void confirm() {
            changed = true;
            renew();
        }

        /** Changes the timeline through Hudi's client, if the lock is still held, and reads the table again. */
        public void change(HudiExceptionTranslator.Action action) {
            confirm();
            table.run(action);
            refresh();
        }

        public String newInstant() {
            changed = true;
            // Another's clock may be a little ahead, and instants must still rise.
            String last = table.timeline()
                    .getInstantsAsStream()
                    .map(instant -> table.isModern() && instant.isCompleted()
                            ? instant.getCompletionTime()
                            : instant.requestedTime())
                    .max(Comparator.naturalOrder())
                    .orElse("");
            String instant = table.meta().createNewInstantTime(false);
            for (; !InstantTimes.isBefore(last, instant); instant = table.meta().createNewInstantTime(false)) {
                table.run(() -> Thread.sleep(PAUSE.toMillis()));
            }
            return instant;
        }

        /** Reads the table again after a change. */
        public HudiTableState refresh() {
            changed = true;
            table = table.reload();
            latest = table;
            committed = table.head().filter(head -> !head.equals(headAtStart)).orElse(committed);
            return table;
        }
    }

    public TableLock(HudiTableState origin, @Nullable JobFence fence) {
        this.origin = origin;
        latest = origin;
        id = origin.ref().id();
        this.fence = fence;
        UUID holder = fence == null
                ? UUID.randomUUID()
                : UUID.nameUUIDFromBytes(fence.toString().getBytes(UTF_8));
        path = "/" + origin.ref().key() + "/hudi/locks/" + holder + "?leaseSeconds=" + LEASE.toSeconds();
    }

    /** The table as it was last read through this lock. */
    public HudiTableState table() {
        return latest;
    }

    /** The table no older than this pending instant, and so with the commits and columns of the slices it rewrites. */
    public HudiTableState tableWith(String instant) {
        if (latest.pending(instant).isEmpty()) {
            latest = origin.reload();
        }
        return latest;
    }

    public @Nullable JobFence fence() {
        return fence;
    }

    public synchronized <T> T holding(Function<Hold, T> work) {
        WriteSafetyCheck.uncoordinated(origin).ifPresent(this::refuse);
        acquire();
        Hold hold = null;
        try (Heartbeat renewals = new Heartbeat(LEASE.dividedBy(5), this::renew)) {
            hold = new Hold();
            WriteSafetyCheck.readOnlyReason(hold.table()).ifPresent(this::refuse);
            return work.apply(hold);
        } finally {
            release(hold);
        }
    }

    public void run(Consumer<Hold> work) {
        holding(hold -> {
            work.accept(hold);
            return hold;
        });
    }

    /**
     * Takes and gives back the table until it is {@code ready} or {@code patience} has run out, and then works on it.
     */
    public <T> T whenReady(Duration patience, Predicate<HudiTableState> ready, Function<Hold, T> work) {
        Instant end = Instant.now().plus(patience);
        while (true) {
            Optional<T> done =
                    holding(hold -> ready.test(hold.table()) || Instant.now().isAfter(end)
                            ? Optional.of(work.apply(hold))
                            : Optional.empty());
            if (done.isPresent()) {
                return done.get();
            }
            origin.run(() -> Thread.sleep(PAUSE.toMillis()));
        }
    }

    private void refuse(String reason) {
        throw new DredgeException(ErrorCode.TABLE_NOT_MAINTAINABLE, "Dredge does not change " + id + ": " + reason);
    }

    private void acquire() {
        Instant end = Instant.now().plus(LONGEST_WAIT);
        while (true) {
            try {
                origin.host().coordinator().call("PUT", path, fence, "");
                return;
            } catch (DredgeException e) {
                if (e.code() != ErrorCode.COMMIT_REFUSED) {
                    throw e;
                }
                if (Instant.now().isAfter(end)) {
                    throw new DredgeException(
                            ErrorCode.UNAVAILABLE, "A writer has kept the lock on " + id + " for ten minutes", e);
                }
            }
        }
    }

    private void renew() {
        try {
            origin.host().coordinator().call("PUT", path + "&renew=true", fence, "");
        } catch (DredgeException e) {
            throw e.code() == ErrorCode.COMMIT_REFUSED
                    ? new DredgeException(ErrorCode.UNAVAILABLE, "The lease on " + id + " ran out", e)
                    : e;
        }
    }

    private void release(@Nullable Hold hold) {
        if (hold != null && hold.changed) {
            lastChange = Instant.now();
        }
        long rest = Math.max(
                0, Duration.between(Instant.now(), lastChange.plus(CLOCK_SKEW)).toMillis());
        String committed = hold == null || !hold.changed ? "" : "&committed=" + Objects.toString(hold.committed, "");
        boolean interrupted = Thread.interrupted();
        try {
            origin.host().coordinator().call("DELETE", path + "&afterMillis=" + rest + committed, fence, "");
        } catch (DredgeException e) {
            LOG.log(System.Logger.Level.WARNING, "The lock on {0} is left to run out: {1}", id, e.code());
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
