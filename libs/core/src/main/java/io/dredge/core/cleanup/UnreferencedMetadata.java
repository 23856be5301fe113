package io.dredge.core.cleanup;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The metadata files that lie in a table's storage although the table does not name them. */
public interface UnreferencedMetadata {
    /** A file that shows commits which the catalog does not know: it was restored, or someone commits elsewhere. */
    default Optional<String> unknownCommit() {
        return Optional.empty();
    }

    /** A file that belongs to another table. */
    default Optional<String> ofAnotherTable() {
        return Optional.empty();
    }

    /** The table's earlier states that have dropped out of its log, and that its properties let go. */
    List<TableFile> supersededBefore(Instant limit);

    /** Visits the files of commits that may still land, or that may have been acknowledged and then lost. */
    void walkAwaited(FileVisitor visitor);

    /**
     * Visits the files that left the table with versions that it has forgotten. They are no orphans: expiry takes them.
     */
    default void walkRecentlyRemoved(FileVisitor visitor) {}

    /** The files that describe commits which may have been acknowledged and then lost. */
    default List<String> possiblyLost() {
        return List.of();
    }
}
