package io.dredge.tables;

import io.dredge.core.commit.JobFence;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Maintenance's turn in a table's queue. The coordinator gives it where a commit fails no writer's statement.
 *
 * @param writerWaits a writer is kept waiting for its answer until the turn ends, so the turn is short
 */
public record MaintenanceTurn(CoordinatorApi coordinator, UUID table, UUID id, boolean writerWaits)
        implements AutoCloseable {
    private static final Duration ASK_EVERY = Duration.ofMillis(40);
    private static final Duration ASK_AFTER_OVERLAP = Duration.ofSeconds(1);
    private static final Duration LONGEST_OVERLAP = Duration.ofMinutes(1);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(15);

    /** @param behindWriters waits for a gap between the statements of writers that change rows */
    public static MaintenanceTurn await(
            CoordinatorApi coordinator, UUID table, @Nullable JobFence fence, boolean behindWriters) {
        MaintenanceTurn asked = new MaintenanceTurn(coordinator, table, UUID.randomUUID(), false);
        try {
            return asked.granted(fence, behindWriters);
        } catch (RuntimeException e) {
            asked.close();
            throw e;
        }
    }

    private MaintenanceTurn granted(@Nullable JobFence fence, boolean behindWriters) {
        long start = System.nanoTime();
        while (true) {
            TurnState state = read(coordinator.call("PUT", route() + "?behindWriters=" + behindWriters, fence, ""));
            if (state == TurnState.GRANTED || state == TurnState.GRANTED_BEHIND_WRITER) {
                return new MaintenanceTurn(
                        coordinator, table, id, behindWriters && state == TurnState.GRANTED_BEHIND_WRITER);
            }
            boolean overlapping = state == TurnState.OVERLAPPING;
            if (System.nanoTime() - start > (overlapping ? LONGEST_OVERLAP : LONGEST_WAIT).toNanos()) {
                throw new DredgeException(
                        ErrorCode.UNAVAILABLE,
                        "The table's row-level writers leave no gap for maintenance to commit in");
            }
            try {
                Thread.sleep((overlapping ? ASK_AFTER_OVERLAP : ASK_EVERY).toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new DredgeException(ErrorCode.UNAVAILABLE, "Interrupted while waiting for a turn", e);
            }
        }
    }

    @Override
    public void close() {
        try {
            coordinator.call("DELETE", route(), null, "");
        } catch (DredgeException ignored) {
            // The turn runs out by itself, and this failure must not hide the commit's outcome.
        }
    }

    private static TurnState read(String answer) {
        return Stream.of(TurnState.values())
                .filter(state -> answer.strip().equals(StepJson.write(state)))
                .findFirst()
                .orElseThrow(() -> new DredgeException(
                        ErrorCode.UNAVAILABLE, "The answer to a request for a turn is not the coordinator's"));
    }

    private String route() {
        return "/" + table + "/turns/" + id;
    }
}
