package io.dredge.store.table;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A table's row in PostgreSQL, which is the fence between coordinators.
 *
 * @param revision what every change to the row compares and raises
 * @param commitCount the sequence number of the table's last event
 * @param claim the ticket of the longest wait on a coordinator that is being passed over
 * @param now PostgreSQL's clock when the row was read, in milliseconds
 */
public record ManagedTableRow(
        UUID key,
        String id,
        String location,
        @Nullable String metadataLocation,
        boolean dropped,
        boolean hasRetiredFiles,
        long revision,
        long commitCount,
        TableTurns turns,
        long claim,
        long now) {}
