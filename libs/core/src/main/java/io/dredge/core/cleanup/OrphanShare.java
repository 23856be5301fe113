package io.dredge.core.cleanup;

import io.dredge.core.units.DataSize;

/** How much of what lies in a table's folders looks orphaned. */
public record OrphanShare(long orphans, long orphanBytes, long files, long bytes) {
    private static final long MANY_FILES = 1_000;
    private static final DataSize MANY_BYTES = DataSize.megabytes(10 << 10);

    /** More than half of a large table is likelier a wrong location or a wrong catalog than leftovers. */
    public boolean isImplausible() {
        return (orphans >= MANY_FILES && orphans > files / 2)
                || (orphanBytes >= MANY_BYTES.bytes() && orphanBytes > bytes / 2);
    }

    public String describe() {
        return orphans + " of " + files + " files (" + new DataSize(orphanBytes).rounded() + " of "
                + new DataSize(bytes).rounded() + ")";
    }
}
