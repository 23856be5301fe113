package io.dredge.rewrite.resources;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.concurrent.Semaphore;

/**
 * A task holds several copies of the page that it works on. So only one task in a JVM works on unusually large pages at a
 * time, and it keeps the permit until it ends. It must not wait for other queued work meanwhile.
 */
public final class LargePagePermit implements AutoCloseable {
    /** Pages and rows over this size are large. */
    public static final int LARGE = (int) Math.min(16 << 20, MemoryBudget.TOTAL / 64);

    /** A sort holds more copies of a row's values than a bin-pack does. */
    public static final long LARGEST_SORTED_ROW = Math.min(1 << 29, MemoryBudget.TOTAL / 16);

    private static final long LARGEST_ROW = Math.min(1 << 30, MemoryBudget.TOTAL / 6);
    private static final Semaphore FREE = new Semaphore(1, true);

    private boolean held;

    /** Call it before decompressing a page. It may wait. */
    public void forPage(long size) {
        if (size > LARGE && !held) {
            try {
                FREE.acquire();
            } catch (InterruptedException e) {
                throw TaskGroup.interrupted();
            }
            held = true;
        }
    }

    /** For the values of a page that is written, which only a single long row can make so many. */
    public static void checkWrittenPage(long size) {
        requireAtMost("one column of a row", size, LARGEST_ROW);
    }

    public static int checkSortedRow(long size) {
        requireAtMost("one column of a sorted row", size, LARGEST_SORTED_ROW);
        return (int) size;
    }

    private static void requireAtMost(String what, long size, long limit) {
        if (size > limit) {
            throw new DredgeException(
                    ErrorCode.TOO_LARGE, "%s needs %d bytes, and this heap allows %d".formatted(what, size, limit));
        }
    }

    @Override
    public void close() {
        if (held) {
            held = false;
            FREE.release();
        }
    }
}
