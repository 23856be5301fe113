package io.dredge.core.cleanup;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Overlaps calls that mostly wait for storage. */
public final class ParallelCalls {
    private static final int WIDTH = Math.min(32, 4 * Runtime.getRuntime().availableProcessors());
    private static final Executor THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "cleanup-io");
        thread.setDaemon(true);
        return thread;
    });

    private ParallelCalls() {}

    /** Like {@link #forEach}, and gives the results in the order of the items. */
    public static <T, R> List<R> map(List<T> items, Function<T, R> call) {
        List<R> results = new ArrayList<>(Collections.nCopies(items.size(), null));
        forEach(IntStream.range(0, items.size()).boxed().toList(), at -> results.set(at, call.apply(items.get(at))));
        return results;
    }

    /**
     * Starts no further item after a failure or an interrupt, and returns or throws only when no call is running, so
     * that nothing is deleted behind the back of a job that has ended.
     */
    public static <T> void forEach(List<T> items, Consumer<T> action) {
        Thread caller = Thread.currentThread();
        AtomicInteger next = new AtomicInteger();
        Runnable worker = () -> {
            try {
                for (int at = next.getAndIncrement(); at < items.size(); at = next.getAndIncrement()) {
                    if (caller.isInterrupted()) {
                        throw new DredgeException(ErrorCode.UNAVAILABLE, "The work was interrupted");
                    }
                    action.accept(items.get(at));
                }
            } finally {
                next.set(items.size());
            }
        };
        List<CompletableFuture<Void>> workers = new ArrayList<>();
        for (int i = 0; i < Math.min(WIDTH, items.size()); i++) {
            workers.add(CompletableFuture.runAsync(worker, THREADS));
        }
        try {
            CompletableFuture.allOf(workers.toArray(CompletableFuture[]::new)).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
