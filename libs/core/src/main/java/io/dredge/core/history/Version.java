package io.dredge.core.history;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One commit, as the table itself records it. A count is null where the writer left none.
 *
 * @param operation in the format's own word
 * @param changesRows false for a commit that only moved rows between files
 * @param engine the program that wrote it
 * @param user who ran that program, by its own account
 */
public record Version(
        String version,
        @Nullable String parent,
        Instant time,
        String operation,
        boolean changesRows,
        @Nullable String engine,
        @Nullable String user,
        @Nullable Long addedFiles,
        @Nullable Long removedFiles,
        @Nullable Long addedRows,
        @Nullable Long removedRows) {
    public boolean compacts() {
        return !changesRows && removedFiles != null && removedFiles > 0;
    }
}
