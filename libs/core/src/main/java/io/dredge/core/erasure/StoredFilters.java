package io.dredge.core.erasure;

import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Where the identity filters of one table are kept. What it returns is not trusted until it has been verified. */
public interface StoredFilters {
    /**
     * @param ids of all the table's filters, in ascending order
     * @param lengths in bytes, in the same order. The length is zero for a filter that must not be used.
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Inventory(long[] ids, int[] lengths) {}

    record Slice(long id, int offset, int length) {}

    /** 32 secret bytes that belong to this table and purpose alone. */
    byte[] key(String purpose);

    Inventory inventory();

    /** Gives the bytes of each slice in order, and fewer or none where a filter is short or has gone. */
    List<byte[]> read(List<Slice> slices);

    /** Stores filters by their ids. It is false, and stores nothing, if the build has to stop. */
    boolean add(Map<Long, byte[]> filters);

    void remove(Collection<Long> ids);

    /** Removes every filter, because one has ruled out a file that holds someone. */
    void distrust();
}
