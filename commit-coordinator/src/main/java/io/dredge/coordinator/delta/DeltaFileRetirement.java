package io.dredge.coordinator.delta;

import io.dredge.coordinator.queue.QueuedCommit;
import io.dredge.core.commit.JobFence;
import io.dredge.store.table.ManagedTableRow;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Bars files from all later commits, unless a commit has come since an erasure saw that none names them. */
record DeltaFileRetirement(
        DeltaLogAppender logs,
        long nextVersion,
        List<String> files,
        @Nullable JobFence fence,
        String by) implements QueuedCommit {
    @Override
    public @Nullable String writer() {
        return null;
    }

    @Override
    public Optional<Draft> draft(ManagedTableRow table) {
        logs.requireNext(table, nextVersion, null);
        return Optional.of(turns -> logs.retire(table, turns, files, fence, by));
    }
}
