package io.dredge.storage;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import software.amazon.awssdk.utils.ThreadFactoryBuilder;

/** Runs requests in the background. Callers wait when all slots are taken, which bounds the memory in flight. */
final class S3Transfers implements AutoCloseable {
    /** Parts in flight take up to a sixteenth of the heap. Each moves about 60 MB/s. */
    private static final int SLOTS =
            (int) Math.max(8, Math.min(64, Runtime.getRuntime().maxMemory() / 16 / S3Upload.PART_SIZE));

    private final Semaphore slots = new Semaphore(SLOTS, true);
    private final ExecutorService threads = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .threadNamePrefix("s3-transfer")
            .daemonThreads(true)
            .build());

    <T> CompletableFuture<T> submit(Supplier<T> request) {
        try {
            slots.acquire();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DredgeException(ErrorCode.STORAGE_FAILED, "Interrupted while waiting for S3", e);
        }
        return CompletableFuture.supplyAsync(request, threads).whenComplete((result, failure) -> slots.release());
    }

    static <T> T await(CompletableFuture<T> transfer) {
        try {
            return transfer.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    @Override
    public void close() {
        threads.shutdown();
    }
}
