package io.dredge.iceberg.catalog;

import java.util.Optional;
import org.apache.iceberg.TableOperations;

/** Where a table's current metadata is named, and where its commits go. */
public interface TableHome extends TableOperations {
    /** Why nothing can be committed here, if there is a reason. */
    Optional<String> readOnlyReason();

    /**
     * Runs {@code commit} on refreshed metadata at a moment that does the table's writers no harm, with the table held
     * for it where that is possible.
     */
    void inTurn(Runnable commit);
}
