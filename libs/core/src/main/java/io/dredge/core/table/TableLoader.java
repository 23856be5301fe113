package io.dredge.core.table;

import io.dredge.core.commit.JobFence;
import org.jspecify.annotations.Nullable;

/** Opens tables. Every load reads fresh metadata. */
public interface TableLoader {
    /** Loads a table whose commits will carry {@code fence}. */
    Table load(TableRef ref, @Nullable JobFence fence);

    default Table load(TableRef ref) {
        return load(ref, null);
    }
}
