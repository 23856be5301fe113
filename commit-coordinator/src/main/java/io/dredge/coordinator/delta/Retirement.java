package io.dredge.coordinator.delta;

import io.dredge.coordinator.queue.Commit;
import io.dredge.coordinator.queue.TableRow;
import io.dredge.core.job.Fence;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Bars files from all later commits, unless a commit has come since an erasure saw that none names them. */
record Retirement(
        Logs logs,
        long nextVersion,
        List<String> files,
        @Nullable Fence fence,
        String by) implements Commit {
    @Override
    public @Nullable String writer() {
        return null;
    }

    @Override
    public Optional<Draft> draft(TableRow table) {
        logs.requireNext(table, nextVersion, null);
        return Optional.of(turns -> logs.retire(table, turns, files, fence, by));
    }
}
