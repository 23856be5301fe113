package io.dredge.benchmarks.store;

import io.dredge.harness.DredgeProcess;
import io.dredge.harness.Spark;
import io.dredge.storage.S3Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a benchmark keeps its tables, and how Dredge and Spark reach them: a local folder, or a {@link SlowStore} with
 * {@code -Dbench.s3=true}. {@code -Dbench.trace=FOLDER} keeps the requests of each measured piece of work in a file.
 */
public final class Warehouse implements AutoCloseable {
    private static final int SPARK_CONNECTIONS = 256;

    private final Path scratch;
    private final @Nullable SlowStore store;

    private Warehouse(Path scratch, @Nullable SlowStore store) {
        this.scratch = scratch;
        this.store = store;
    }

    /** @param scratch a folder for Dredge's data and for local tables */
    public static Warehouse open(Path scratch) {
        return Boolean.getBoolean("bench.s3") ? onS3(scratch) : new Warehouse(scratch, null);
    }

    public static Warehouse onS3(Path scratch) {
        return new Warehouse(scratch, new SlowStore());
    }

    public boolean isS3() {
        return store != null;
    }

    public SlowStore store() {
        return Objects.requireNonNull(store, "The tables are local: set -Dbench.s3=true");
    }

    public String location() {
        return isS3() ? "s3://warehouse" : "file://" + scratch.resolve("warehouse");
    }

    /** The same place as Hadoop names it, for Delta Lake, Hudi and Hadoop catalogs in Spark. */
    public String hadoopLocation() {
        return location().replaceFirst("^s3:", "s3a:");
    }

    /**
     * Its installation's storage, catalog and catalog properties reach the store too.
     *
     * @param options those of {@code up}, besides the folder, the port and the warehouse
     */
    public DredgeProcess startDredge(List<String> jvmOptions, String... options) {
        List<String> jvm = new ArrayList<>(jvmOptions);
        if (store != null) {
            S3Settings s3 = store.settings();
            jvm.add("-Ddredge.s3.endpoint=" + s3.endpoint());
            jvm.add("-Ddredge.s3.region=" + s3.region());
            jvm.add("-Ddredge.s3.access-key-id=" + s3.accessKeyId());
            jvm.add("-Ddredge.s3.secret-access-key=" + s3.secretAccessKey());
        }
        List<String> all = new ArrayList<>(List.of("--warehouse", location()));
        all.addAll(List.of(options));
        return new DredgeProcess(scratch.resolve("data"), jvm, all.toArray(String[]::new));
    }

    /** The given JVM options, and those with which Spark reads {@code s3://} and {@code s3a://} through Hadoop. */
    public String[] sparkOptions(String... jvmOptions) {
        List<String> options = new ArrayList<>();
        if (store != null) {
            options.addAll(Spark.s3aOptions(store.settings()));
            options.add("-Dspark.hadoop.fs.s3.impl=org.apache.hadoop.fs.s3a.S3AFileSystem");
            options.add("-Dspark.hadoop.fs.s3a.connection.maximum=" + SPARK_CONNECTIONS);
            options.add("-Dspark.hadoop.fs.s3a.fast.upload.buffer=array");
        }
        options.addAll(List.of(jvmOptions));
        return options.toArray(String[]::new);
    }

    /** What an Iceberg catalog needs to use S3FileIO on the store. A local warehouse needs nothing. */
    public Map<String, String> fileIoProperties() {
        if (store == null) {
            return Map.of();
        }
        S3Settings s3 = store.settings();
        return Map.of(
                "io-impl", "org.apache.iceberg.aws.s3.S3FileIO",
                "client.region", s3.region(),
                "s3.endpoint", Objects.requireNonNull(s3.endpoint()),
                "s3.path-style-access", "true",
                "s3.access-key-id", Objects.requireNonNull(s3.accessKeyId()),
                "s3.secret-access-key", Objects.requireNonNull(s3.secretAccessKey()),
                "http-client.apache.max-connections", Integer.toString(SPARK_CONNECTIONS));
    }

    /** Runs the work with the store's delays on, and returns its requests. A local warehouse has none. */
    public RequestTrace measure(String name, Runnable work) {
        if (store == null) {
            work.run();
            return new RequestTrace(List.of());
        }
        RequestTrace trace = store.measure(work);
        String folder = System.getProperty("bench.trace");
        if (folder != null) {
            try {
                Files.writeString(Files.createDirectories(Path.of(folder)).resolve(name + ".txt"), trace.dump());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return trace;
    }

    @Override
    public void close() {
        if (store != null) {
            store.close();
        }
    }
}
