package io.dredge.store.attached;

import io.dredge.iceberg.attached.ObservedMetadata;
import java.util.UUID;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * An attached table as it was last seen.
 *
 * @param updatedMillis the time in its metadata file
 * @param movingTo its name in Dredge's catalog, while a move is under way
 * @param parked the move has put it out of its writers' reach
 * @param stalled the move began so long ago that whoever made it is gone
 */
public record KnownTable(
        UUID key,
        UUID catalogKey,
        String id,
        TableIdentifier name,
        String identity,
        ObservedMetadata seen,
        long updatedMillis,
        @Nullable String movingTo,
        boolean parked,
        boolean stalled) {}
