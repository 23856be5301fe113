package io.dredge.benchmarks.store;

import io.dredge.storage.S3Settings;
import io.dredge.storage.StoredFile;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ScheduledExecutorScheduler;

/**
 * An S3 server on the loopback address that takes 30 ms for a request and moves 80 MB/s on a connection. It costs
 * little CPU, because it keeps objects in this JVM's heap, checks no signatures and computes no checksums. Every bucket
 * exists and none is versioned. An object holds at most 2 GB, and the rate of requests has no limit.
 *
 * <p>It starts without delays, so that tables are quick to prepare. {@code -Dbench.latency=MILLISECONDS} sets another
 * latency. The methods that take locations, such as {@code s3://bucket/key}, make no requests.
 */
public final class SlowStore implements AutoCloseable {
    static final String REGION = "us-east-1";
    private static final Duration LATENCY = Duration.ofMillis(Long.getLong("bench.latency", 30));
    private static final int MAX_CONNECTIONS = 2048;

    private final ConcurrentNavigableMap<String, StoredObject> objects = new ConcurrentSkipListMap<>();
    private final S3Handler handler = new S3Handler(objects);
    private final Server server;
    private final S3Settings settings;

    public SlowStore() {
        QueuedThreadPool threads = new QueuedThreadPool(MAX_CONNECTIONS, 8, 600_000);
        threads.setDaemon(true);
        server = new Server(threads, new ScheduledExecutorScheduler("slow-store", true), null);
        HttpConfiguration http = new HttpConfiguration();
        // A key may hold what a file's path may not, such as two slashes in a row.
        http.setUriCompliance(UriCompliance.UNSAFE);
        http.setInputBufferSize(64 * 1024);
        ServerConnector connector = new ServerConnector(server, 1, 1, new HttpConnectionFactory(http));
        connector.setHost("127.0.0.1");
        connector.setAcceptQueueSize(MAX_CONNECTIONS);
        connector.setIdleTimeout(Duration.ofMinutes(10).toMillis());
        server.addConnector(connector);
        server.setHandler(handler);
        LifeCycle.start(server);
        settings = new S3Settings("http://127.0.0.1:" + connector.getLocalPort(), REGION, "benchmark", "benchmark");
    }

    public S3Settings settings() {
        return settings;
    }

    /** Switches the latency and the limit on a connection's speed on or off. */
    public void setSlow(boolean slow) {
        handler.setLatency(slow ? LATENCY : Duration.ZERO);
    }

    /** The requests since the last call. */
    public RequestTrace takeTrace() {
        return handler.takeTrace();
    }

    /** Runs the work with the delays on, and returns the requests of that time. */
    public RequestTrace measure(Runnable work) {
        takeTrace();
        setSlow(true);
        try {
            work.run();
            return takeTrace();
        } finally {
            setSlow(false);
        }
    }

    /** Keeps the array itself, so that many objects can share one. */
    public void put(String location, byte[] content, Instant modified) {
        objects.put(nameOf(location), new StoredObject(content, modified, Map.of()));
    }

    public byte[] get(String location) {
        return new ObjectRequests(objects).find(nameOf(location)).content();
    }

    public void copy(String from, String to, Instant modified) {
        put(to, get(from), modified);
    }

    public void delete(String location) {
        objects.remove(nameOf(location));
    }

    /** Everything below the folder, in its scheme and in order. */
    public List<StoredFile> list(String folder) {
        String scheme = folder.substring(0, folder.length() - nameOf(folder).length());
        return below(folder).entrySet().stream()
                .map(object -> new StoredFile(
                        scheme + object.getKey(),
                        object.getValue().content().length,
                        object.getValue().modified()))
                .toList();
    }

    public void deleteFolder(String folder) {
        below(folder).clear();
    }

    /** Returns an action that puts the folder back as it is now, with its times. */
    public Runnable save(String folder) {
        Map<String, StoredObject> saved = new TreeMap<>(below(folder));
        return () -> {
            deleteFolder(folder);
            objects.putAll(saved);
        };
    }

    @Override
    public void close() {
        LifeCycle.stop(server);
    }

    private NavigableMap<String, StoredObject> below(String folder) {
        String prefix = nameOf(folder.endsWith("/") ? folder : folder + "/");
        return objects.subMap(prefix, prefix + Character.MAX_VALUE);
    }

    private static String nameOf(String location) {
        if (!location.startsWith("s3") || !location.contains("://")) {
            throw new IllegalArgumentException("'" + location + "' is not like s3://bucket/key");
        }
        return location.substring(location.indexOf("://") + "://".length());
    }
}
