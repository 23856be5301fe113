package io.dredge.coordinator.delta;

import io.dredge.coordinator.queue.QueuedCommit;
import io.dredge.core.commit.JobFence;
import io.dredge.store.table.ManagedTableRow;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One log entry in a table's queue. */
record DeltaCommit(
        DeltaLogAppender logs,
        ProposedLogEntry entry,
        String writer,
        @Nullable String rowLevelWriter,
        boolean onlyInTurn,
        @Nullable JobFence fence,
        String by)
        implements QueuedCommit {
    @Override
    public Optional<Draft> draft(ManagedTableRow table) {
        logs.requireNext(table, entry.version(), entry.content());
        if (logs.isRecorded(table, entry)) {
            return Optional.empty();
        }
        logs.requireNotRetired(table, entry);
        return Optional.of(turns -> logs.append(table, turns, entry, fence, by));
    }
}
