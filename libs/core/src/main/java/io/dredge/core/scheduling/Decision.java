package io.dredge.core.scheduling;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Why one job is or is not starting on a table.
 *
 * @param at when it can start if nothing changes, or since when it could; null if waiting alone will not let it start
 */
public record Decision(
        String job, State state, String reason, @Nullable Instant at) {
    public enum State {
        /** Only a free worker is missing. */
        READY,
        RUNNING,
        /** Another job has the table. */
        BUSY,
        NOTHING_TO_DO,
        MEASURING,
        COOLING,
        NOT_DUE,
        BACKING_OFF,
        OUTSIDE_WINDOW,
        OVER_BUDGET,
        PAUSED,
        OFF,
        BLOCKED
    }
}
