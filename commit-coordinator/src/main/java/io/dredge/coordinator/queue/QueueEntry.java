package io.dredge.coordinator.queue;

import io.dredge.store.table.ManagedTableRow;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One place in a table's queue.
 *
 * @param ticket when the writer first asked, in microseconds; it keeps its ticket when it is sent back
 * @param strikes how many turns it has been given for this commit
 * @param deadline the {@link System#nanoTime} by which it is answered
 */
record QueueEntry(
        QueuedCommit commit, long ticket, int strikes, long deadline, CompletableFuture<ManagedTableRow> answer) {
    /** A request for the table itself, which is held for it once its turn comes. */
    record Lock(String writer, Duration length) implements QueuedCommit {
        @Override
        public Optional<Draft> draft(ManagedTableRow table) {
            return Optional.empty();
        }
    }

    /** What is remembered of a writer that was sent back. {@code sentAt} is 0 if it was given no turn. */
    record SentBack(long ticket, int strikes, long sentAt) {}

    boolean isOverdue() {
        return System.nanoTime() - deadline > 0;
    }

    void refuse(Throwable cause) {
        answer.completeExceptionally(cause);
    }
}
