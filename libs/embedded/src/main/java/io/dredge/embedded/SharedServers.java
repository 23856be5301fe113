package io.dredge.embedded;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * For tests: one throwaway server of each kind for the whole JVM, started on first use and removed at exit. A test that
 * stops one gets it running again by asking for it.
 */
public final class SharedServers {
    private static final Map<String, EmbeddedServer> SERVERS = new HashMap<>();
    private static final AtomicInteger NAMES = new AtomicInteger();

    private SharedServers() {}

    public static EmbeddedPostgres postgres() {
        return (EmbeddedPostgres) running("postgres", folder -> new EmbeddedPostgres(folder, false));
    }

    public static EmbeddedKafka kafka() {
        return (EmbeddedKafka) running("kafka", EmbeddedKafka::new);
    }

    /** In memory. */
    public static EmbeddedS3 s3() {
        return (EmbeddedS3) running("s3", EmbeddedS3::inMemory);
    }

    public static Database newDatabase() {
        return postgres().createDatabase("test_" + NAMES.incrementAndGet());
    }

    /** Returns its location, {@code s3://name}. */
    public static String newBucket() {
        return s3().createBucket("test-" + NAMES.incrementAndGet());
    }

    public static String newVersionedBucket() {
        return s3().createVersionedBucket("test-" + NAMES.incrementAndGet());
    }

    private static synchronized EmbeddedServer running(String kind, Function<Path, EmbeddedServer> factory) {
        EmbeddedServer server = SERVERS.computeIfAbsent(kind, name -> throwaway(name, factory));
        server.start();
        return server;
    }

    private static EmbeddedServer throwaway(String kind, Function<Path, EmbeddedServer> factory) {
        try {
            Path folder = Files.createTempDirectory("dredge-" + kind);
            EmbeddedServer server = factory.apply(folder);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> discard(server, folder)));
            return server;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void discard(EmbeddedServer server, Path folder) {
        server.stop();
        try {
            PrivateFiles.deleteTree(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
