package io.dredge.coordinator.delta;

import io.dredge.coordinator.queue.Commit;
import io.dredge.coordinator.queue.TableRow;
import io.dredge.core.job.Fence;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One log entry in a table's queue. */
record DeltaCommit(
        Logs logs,
        Entry entry,
        String writer,
        @Nullable String rowLevelWriter,
        boolean onlyInTurn,
        @Nullable Fence fence,
        String by)
        implements Commit {
    @Override
    public Optional<Draft> draft(TableRow table) {
        logs.requireNext(table, entry.version(), entry.content());
        if (logs.isRecorded(table, entry)) {
            return Optional.empty();
        }
        logs.requireNotRetired(table, entry);
        return Optional.of(turns -> logs.append(table, turns, entry, fence, by));
    }
}
