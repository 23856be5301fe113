package io.dredge.coordinator.queue;

import io.dredge.store.table.ManagedTableRow;
import io.dredge.store.table.TableTurns;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A request to change one table, in any format. */
public interface QueuedCommit {
    /** What stays the same when the writer tries again. Null for a commit that takes no turns and waits for nobody. */
    default @Nullable String writer() {
        return null;
    }

    /** The application that sent it, if its statements fail when files that they read are rewritten. */
    default @Nullable String rowLevelWriter() {
        return null;
    }

    /** Whether it must be refused unless the table is held for {@link #writer}. */
    default boolean onlyInTurn() {
        return false;
    }

    /**
     * Works out the change on the table as it is, and publishes nothing. Empty if there is nothing to change, as for
     * a commit that has landed before. {@link CommitConflictException} earns the writer a turn, and any other exception
     * refuses it.
     */
    Optional<Draft> draft(ManagedTableRow table);

    /** One or more commits that are stored in one step. */
    interface Draft {
        /** Adds a commit that waits behind, if it can land in the same step. */
        default boolean absorb(QueuedCommit next) {
            return false;
        }

        /**
         * Publishes through {@link ManagedTableStore#commit}. Empty if the row had changed, and nothing was published.
         */
        Optional<ManagedTableRow> store(TableTurns turns);
    }
}
