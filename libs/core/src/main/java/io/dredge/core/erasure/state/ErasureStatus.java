package io.dredge.core.erasure.state;

import java.util.List;

/** A request's status. It is stored, so that requests can be listed and counted without opening their tables. */
public enum ErasureStatus {
    PENDING,
    IN_PROGRESS,
    BLOCKED,
    COMPLETED,
    CANCELLED;

    /** The status of an unfinished request that waits for these tables. */
    public static ErasureStatus of(List<TableErasure> tables) {
        return tables.stream().anyMatch(table -> table.state() instanceof TableState.Blocked) ? BLOCKED : IN_PROGRESS;
    }
}
