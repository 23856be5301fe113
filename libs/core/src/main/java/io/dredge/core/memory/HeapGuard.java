package io.dredge.core.memory;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stops a job before it fills the heap. Whatever reads a table's list of files calls {@link #check} for each entry. If
 * the heap is nearly full, one job is stopped there, while the others wait at their next check. What the heap then
 * gains is what that job held, so nothing is estimated, and what a format's library holds counts too.
 */
public final class HeapGuard {
    private static final long HEAP = Runtime.getRuntime().maxMemory();

    /** A job may use more while the heap has room. */
    private static final long SHARE = HEAP / 3;

    /** A job that is stopped while a budget has lent more than this may well fit later. */
    private static final long MOST_LENT = HEAP / 10;

    // The pools of long-lived objects. Some collectors keep a third of the heap out of them.
    private static final List<MemoryPoolMXBean> TENURED = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .toList();
    private static final long ROOM = TENURED.stream()
            .mapToLong(pool -> pool.getUsage().getMax())
            .filter(most -> most > 0)
            .max()
            .orElse(HEAP);

    // The gap between these keeps a heap that is just within the limit from being collected at every check.
    private static final long COLLECT_ABOVE = HEAP / 100 * 80;
    private static final long STOP_ABOVE = HEAP / 100 * 75;

    /** Until those pools are this full, the rest of the heap holds mostly garbage. */
    private static final long TENURED_FULL = Math.min(COLLECT_ABOVE, ROOM / 100 * 95);

    private static final int CHECKS_PER_LOOK = 64;
    private static final int MOST_WAIT_SECONDS = 10;

    /** A job holds it from a collection until it is known to have room, or has been stopped and measured. */
    private static final Semaphore MEASURING = new Semaphore(1);

    private static final ThreadLocal<@Nullable HeapGuard> CURRENT = new ThreadLocal<>();

    private static final List<Runnable> SPARES = new CopyOnWriteArrayList<>();
    private static final List<LongSupplier> BUDGETS = new CopyOnWriteArrayList<>();

    private final AtomicInteger checks = new AtomicInteger();
    private volatile boolean stopped;
    private volatile long usedWhenStopped;
    private volatile long lentWhenStopped;

    private HeapGuard() {}

    /** Registers what lets go of memory that is only kept for reuse. A collection would leave soft references. */
    public static void addSpares(Runnable release) {
        SPARES.add(release);
    }

    /** Registers a budget by the bytes that it has lent, which come back without any job being stopped. */
    public static void addBudget(LongSupplier lent) {
        BUDGETS.add(lent);
    }

    /**
     * Runs a job, or a part of one, which should keep its large objects to itself. If it is stopped, it fails with
     * {@code TOO_LARGE} if it held more than its share, and otherwise with an error that is worth a retry.
     */
    public static <T> T run(Supplier<T> job) {
        if (CURRENT.get() != null) {
            return job.get();
        }
        HeapGuard guard = new HeapGuard();
        CURRENT.set(guard);
        try {
            return job.get();
        } catch (RuntimeException e) {
            throw guard.usedWhenStopped > 0 ? guard.verdict() : e;
        } finally {
            CURRENT.remove();
            if (guard.usedWhenStopped > 0) {
                MEASURING.release();
            }
        }
    }

    /** Lets another thread work for the caller's job, which must wait for it. */
    public static Runnable inheriting(Runnable task) {
        HeapGuard guard = CURRENT.get();
        return () -> {
            CURRENT.set(guard);
            try {
                task.run();
            } finally {
                CURRENT.remove();
            }
        };
    }

    /** Fails as a read from storage can, and from then on always. It does nothing outside a job. */
    public static void check() {
        HeapGuard guard = CURRENT.get();
        if (guard == null) {
            return;
        }
        if (guard.checks.incrementAndGet() % CHECKS_PER_LOOK == 0 && isNearlyFull()) {
            guard.stopIfFull();
        }
        if (guard.stopped) {
            throw shortOfMemory();
        }
    }

    private synchronized void stopIfFull() {
        try {
            if (stopped || !MEASURING.tryAcquire(MOST_WAIT_SECONDS, TimeUnit.SECONDS)) {
                stopped = true;
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            stopped = true;
            return;
        }
        long lent = lent();
        long used = isNearlyFull() ? usedAfterCollection() : 0;
        if (used > STOP_ABOVE) {
            lentWhenStopped = Math.max(lent, lent());
            usedWhenStopped = used;
            stopped = true;
        } else {
            MEASURING.release();
        }
    }

    private DredgeException verdict() {
        long held = usedWhenStopped - usedAfterCollection();
        return held <= SHARE || lentWhenStopped > MOST_LENT
                ? shortOfMemory()
                : new DredgeException(
                        ErrorCode.TOO_LARGE,
                        "The job was stopped when it held " + (held >> 20) + " MB of a heap of " + (HEAP >> 20)
                                + " MB, which was nearly full. Give the workers a larger heap, or reduce the table's"
                                + " files and versions");
    }

    private static DredgeException shortOfMemory() {
        return new DredgeException(ErrorCode.UNAVAILABLE, "The worker's heap is nearly full");
    }

    private static boolean isNearlyFull() {
        long used = 0;
        for (MemoryPoolMXBean pool : TENURED) {
            used += pool.getUsage().getUsed();
        }
        return used > TENURED_FULL && used() > COLLECT_ABOVE;
    }

    private static long lent() {
        return BUDGETS.stream().mapToLong(LongSupplier::getAsLong).sum();
    }

    /** Zero if the JVM does not collect on request, since garbage must not stop a job. */
    private static long usedAfterCollection() {
        SPARES.forEach(Runnable::run);
        WeakReference<Object> garbage = new WeakReference<>(new Object());
        ManagementFactory.getMemoryMXBean().gc();
        return garbage.refersTo(null) ? used() : 0;
    }

    private static long used() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
