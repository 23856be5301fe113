package io.dredge.rewrite.encoding;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;

/** The most that a file's content may make the engine allocate in one piece. */
public final class AllocationLimits {
    private static final long HEAP = Runtime.getRuntime().maxMemory();

    /** A sort holds more copies of a row's values than a bin-pack does. */
    public static final long MAX_SORTED_ROW_SIZE = Math.min(1 << 29, HEAP / 32);

    private static final long MAX_ROW_SIZE = Math.min(1 << 30, HEAP / 12);
    private static final long MAX_PAGE_SIZE = Math.min(1 << 30, HEAP / 8);

    private AllocationLimits() {}

    /** For anything that is held in one piece: a footer, a page, or a page's levels or values once decoded. */
    public static int checkPageSize(long size) {
        return check("a page or footer", size, MAX_PAGE_SIZE);
    }

    /** For the values of a page that is written, which only a single long row can make so many. */
    public static void checkWrittenPage(long size) {
        check("one column of a row", size, MAX_ROW_SIZE);
    }

    public static int checkSortedRow(long size) {
        return check("one column of a sorted row", size, MAX_SORTED_ROW_SIZE);
    }

    private static int check(String what, long size, long limit) {
        if (size > limit) {
            throw new DredgeException(
                    ErrorCode.TOO_LARGE, "%s needs %d bytes, and this heap allows %d".formatted(what, size, limit));
        }
        return (int) size;
    }
}
