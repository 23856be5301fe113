package io.dredge.core.erasure;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Bytes in a table's folders that its metadata does not reach.
 *
 * @param origin where it was written, which for a file in the trash is not where it lies
 * @param version set for an old version of an object
 */
public record UnreferencedFile(
        String location, String origin, @Nullable String version, long size, Instant modified, Kind kind) {

    public enum Kind {
        /** An orphan, or a file that a running writer has yet to commit. */
        UNREFERENCED,
        /** What the format keeps in a hidden folder, such as its log. It is left unless it holds someone. */
        HIDDEN,
        /** Not a file of the table's format, wherever it lies: an export or a stream's checkpoint, say. */
        FOREIGN,
        /** In the trash, or an old version: no writer can commit it. */
        DISCARDED
    }

    public boolean isInTrash() {
        return !origin.equals(location);
    }

    /** Whether it lies where it was written, as that object's current version. */
    public boolean isInPlace() {
        return version == null && !isInTrash();
    }
}
