package io.dredge.writer.hudi;

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.apache.hudi.common.lock.LockProvider;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.exception.HoodieLockException;
import org.jspecify.annotations.Nullable;

/** Takes a Hudi table's turn from Dredge's commit coordinator, under a lease that it renews until it unlocks. */
abstract class LeasedLock implements LockProvider<String> {
    private static final Duration ANSWER_LIMIT = Duration.ofSeconds(90);
    private static final Duration PAUSE = Duration.ofMillis(250);
    private static final int BUSY = 409;
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10))
            .build();
    private static final ScheduledExecutorService RENEWALS = Executors.newScheduledThreadPool(2, task -> {
        Thread thread = new Thread(task, "dredge-lease");
        thread.setDaemon(true);
        return thread;
    });

    private final LockSettings settings;
    private final String holder = UUID.randomUUID().toString();
    private @Nullable ScheduledFuture<?> renewal;
    private long renewedAt;
    private boolean lost;

    LeasedLock(LockSettings settings) {
        this.settings = settings;
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        long deadline = System.nanoTime() + unit.toNanos(time);
        String problem;
        do {
            try {
                HttpResponse<String> answer = send("PUT", "", ANSWER_LIMIT);
                int status = answer.statusCode();
                if (status < 300) {
                    hold(Thread.currentThread());
                    return true;
                }
                problem = status == BUSY ? null : "it answered " + status + ": " + answer.body();
                if (status != BUSY && status != 429 && status < 500) {
                    // Hudi would retry a HoodieLockException for minutes.
                    throw new HoodieException("Dredge refused the lock on " + settings.table + ": " + answer.body());
                }
            } catch (IOException e) {
                problem = e.toString();
            }
            Thread.sleep(problem == null ? 0 : PAUSE.toMillis());
        } while (System.nanoTime() - deadline < 0);
        if (problem != null) {
            throw new HoodieLockException("Cannot reach Dredge at " + settings.catalog + ": " + problem);
        }
        return false;
    }

    @Override
    public void unlock() {
        if (release()) {
            throw new HoodieLockException("The lease on " + settings.table
                    + " ran out while this writer held it. Check the timeline for its commit before you repeat it");
        }
    }

    @Override
    public void close() {
        release();
    }

    @Override
    public String getLock() {
        return holder;
    }

    private synchronized void hold(Thread owner) {
        renewedAt = System.nanoTime();
        lost = false;
        if (renewal == null) {
            long every = settings.lease.toMillis() / 6;
            renewal = RENEWALS.scheduleWithFixedDelay(() -> renew(owner), every, every, TimeUnit.MILLISECONDS);
        }
    }

    private void renew(Thread owner) {
        long asked = System.nanoTime();
        int status = sendQuietly("PUT", "&renew=true");
        synchronized (this) {
            if (renewal == null || lost) {
                return;
            }
            if (status < 300) {
                renewedAt = asked;
            } else if (status == BUSY || System.nanoTime() - renewedAt > settings.lease.toNanos() * 2 / 3) {
                // Storage cannot be fenced, so the writer is stopped before another can be given its turn.
                lost = true;
                owner.interrupt();
            }
        }
    }

    /** Says whether the lease had been lost. A release that does not arrive leaves the lease to run out. */
    private boolean release() {
        boolean wasLost;
        synchronized (this) {
            if (renewal == null) {
                return false;
            }
            renewal.cancel(false);
            renewal = null;
            wasLost = lost || System.nanoTime() - renewedAt > settings.lease.toNanos();
        }
        sendQuietly("DELETE", "");
        return wasLost;
    }

    private int sendQuietly(String method, String query) {
        int unavailable = 503;
        try {
            return send(method, query, settings.lease.dividedBy(6)).statusCode();
        } catch (IOException e) {
            return unavailable;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return unavailable;
        }
    }

    private HttpResponse<String> send(String method, String query, Duration limit)
            throws IOException, InterruptedException {
        URI uri = URI.create(settings.catalog + "/v1/hudi/locks/" + holder + "?location="
                + URLEncoder.encode(settings.table, StandardCharsets.UTF_8) + "&leaseSeconds="
                + settings.lease.toSeconds() + query);
        return HTTP.send(
                HttpRequest.newBuilder(uri)
                        .method(method, HttpRequest.BodyPublishers.noBody())
                        .header("Authorization", "Bearer " + settings.token)
                        .timeout(limit)
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
