package io.dredge.rewrite.schema;

import org.jspecify.annotations.Nullable;

/** How a leaf of the target schema is read from a file. */
public sealed interface LeafMapping {
    /** Stands for a definition level that would be a null in a required field. */
    int FORBIDDEN = -1;

    /** The file's leaf to read, or -1 if none is needed. */
    int source();

    /**
     * The file has the leaf.
     *
     * @param definitions the target's level for each of the file's, or null if they are the same
     * @param verbatim whether the file's pages and their bounds are right for the target as they are
     */
    record Present(
            int source,
            int @Nullable [] definitions,
            @Nullable Conversion conversion,
            boolean verbatim) implements LeafMapping {}

    /**
     * The file lacks the leaf. Another leaf of the nearest field that it does have tells where that field exists.
     *
     * @param repetition entries that repeat deeper than this belong to the other leaf alone
     * @param definitions the target's level for each of the file's
     * @param filled the same, when there is a value to fill in
     */
    record Absent(int source, int repetition, int[] definitions, int[] filled) implements LeafMapping {}
}
