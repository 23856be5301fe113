package io.dredge.tables;

/** The coordinator's answer to a request for a {@link MaintenanceTurn}. Asking again keeps the request alive. */
public enum TurnState {
    WAITING,
    /** Row-level writers overlap, and leave no gap. */
    OVERLAPPING,
    GRANTED,
    /** Granted, and a writer is waiting for its answer until the turn ends. */
    GRANTED_BEHIND_WRITER
}
