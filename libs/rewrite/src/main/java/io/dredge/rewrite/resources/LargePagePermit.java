package io.dredge.rewrite.resources;

import java.util.concurrent.Semaphore;

/**
 * A task holds several copies of the page that it works on. So only one task in a JVM works on unusually large pages at a
 * time, and it keeps the permit until it ends. It must not wait for other queued work meanwhile.
 */
public final class LargePagePermit implements AutoCloseable {
    /** Pages and rows over this size are large. */
    public static final int LARGE = (int) Math.min(16 << 20, MemoryBudget.TOTAL / 64);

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

    @Override
    public void close() {
        if (held) {
            held = false;
            FREE.release();
        }
    }
}
