package io.dredge.core.cleanup;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.Table;

/** What both cleanup jobs require of a table, when they are requested and again when they run. */
public final class Cleanups {
    private Cleanups() {}

    public static void requireAllowed(Table table) {
        table.requireWritable();
        table.cleanup().borrowedFilesReason().ifPresent(reason -> {
            throw new DredgeException(
                    ErrorCode.TABLE_NOT_MAINTAINABLE,
                    "Dredge deletes no file of " + table.ref().id() + ": " + reason);
        });
    }
}
