package io.dredge.core.table;

import io.dredge.core.job.Fence;
import org.jspecify.annotations.Nullable;

/** Opens tables. Every load reads fresh metadata. */
public interface Tables {
    /** Loads a table whose commits will carry {@code fence}. */
    Table load(TableRef ref, @Nullable Fence fence);

    default Table load(TableRef ref) {
        return load(ref, null);
    }
}
