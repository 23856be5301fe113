package io.dredge.rewrite.resources;

import io.dredge.core.memory.HeapGuard;
import java.util.concurrent.Semaphore;

/** A call's share of the half of the heap that rewrites may fill. It is taken all at once, so calls cannot deadlock. */
public final class MemoryBudget implements AutoCloseable {
    public static final long TOTAL = Runtime.getRuntime().maxMemory() / 2;

    private static final int UNIT = 1 << 20;
    private static final Semaphore FREE = new Semaphore((int) (TOTAL / UNIT), true);

    static {
        HeapGuard.addBudget(() -> TOTAL - (long) FREE.availablePermits() * UNIT);
    }

    private final int units;

    private MemoryBudget(int units) {
        this.units = units;
    }

    /** Waits until the bytes, or else the whole budget, are free. */
    public static MemoryBudget reserve(long bytes) {
        int units = (int) (Math.min(bytes, TOTAL) / UNIT);
        try {
            FREE.acquire(units);
        } catch (InterruptedException e) {
            throw TaskGroup.interrupted();
        }
        return new MemoryBudget(units);
    }

    @Override
    public void close() {
        FREE.release(units);
    }
}
