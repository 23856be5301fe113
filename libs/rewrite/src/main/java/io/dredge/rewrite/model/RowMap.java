package io.dredge.rewrite.model;

import java.util.Optional;

/**
 * Where each input row went. Without a sort, the outputs hold the remaining rows in the order of the inputs, so the
 * same answer follows from the row counts and the removed positions alone.
 */
public interface RowMap {
    /** The place of a row of the input with this index, or empty if the row was removed or does not exist. */
    Optional<Place> find(int input, long position);

    /** A position in the output file with this index. */
    record Place(int file, long position) {}
}
