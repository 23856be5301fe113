package io.dredge.store.erasure;

import io.dredge.core.erasure.state.TableErasure;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One table of a batch.
 *
 * @param busy its job may be working on it, and then nothing else changes it. A job that has paused is not
 */
public record BatchTable(UUID batch, UUID key, @Nullable UUID job, boolean busy, TableErasure erasure) {
    public BatchTable withJob(@Nullable UUID other, boolean working) {
        return new BatchTable(batch, key, other, working, erasure);
    }

    public BatchTable with(TableErasure other) {
        return new BatchTable(batch, key, job, busy, other);
    }
}
