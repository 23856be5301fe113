package io.dredge.rewrite.resources;

import io.dredge.core.memory.HeapGuard;
import io.dredge.rewrite.format.ByteSlice;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Memory that is handed out piece by piece and taken back at once. It comes from large arrays that are used again,
 * which the JVM then neither clears nor moves. An arena that is never released is ordinary garbage.
 */
public final class MemoryArena {
    /** With its header, an array of this size fills whole regions of the heap. */
    public static final int SLAB = (8 << 20) - 64;

    private static final Deque<SoftReference<byte[]>> SPARE = new ConcurrentLinkedDeque<>();

    static {
        HeapGuard.addSpares(SPARE::clear);
    }

    /** What is left of each slab. */
    private final List<ByteSlice> free = new ArrayList<>();

    /** Its content is undefined. */
    public synchronized ByteSlice allocate(int size) {
        if (size > SLAB) {
            return ByteSlice.allocate(size);
        }
        int slab = free.size() - 1;
        while (slab >= 0 && free.get(slab).length() < size) {
            slab--;
        }
        if (slab < 0) {
            slab = free.size();
            free.add(ByteSlice.of(newSlab()));
        }
        ByteSlice rest = free.get(slab);
        free.set(slab, rest.part(size, rest.length() - size));
        return rest.part(0, size);
    }

    private static byte[] newSlab() {
        for (SoftReference<byte[]> spare = SPARE.poll(); spare != null; spare = SPARE.poll()) {
            byte[] slab = spare.get();
            if (slab != null) {
                return slab;
            }
        }
        return new byte[SLAB];
    }

    /** Nothing may use the memory afterwards. */
    public synchronized void release() {
        free.forEach(rest -> SPARE.push(new SoftReference<>(rest.array())));
        free.clear();
    }
}
