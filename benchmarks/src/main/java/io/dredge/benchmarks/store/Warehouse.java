package io.dredge.benchmarks.store;

import io.dredge.harness.DredgeProcess;
import io.dredge.harness.Spark;
import io.dredge.storage.S3Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;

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
        return forHadoop(location());
    }

    public static String forHadoop(String location) {
        return location.replaceFirst("^s3:", "s3a:");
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

    /**
     * The JVM option for Spark's task slots. A task holds its slot while it waits for S3, so there Spark is fastest with
     * more slots than cores. {@code -Dbench.slots=N} sets their number.
     */
    public String sparkMaster() {
        int cores = Runtime.getRuntime().availableProcessors();
        return "-Dspark.master=local[" + Integer.getInteger("bench.slots", isS3() ? 12 * cores : cores) + "]";
    }

    /** Puts a local file at a location with its modification time, without a request. Local tables link to it. */
    public void place(Path file, String location) {
        try {
            if (store != null) {
                store.put(
                        location,
                        Files.readAllBytes(file),
                        Files.getLastModifiedTime(file).toInstant());
            } else {
                Files.createDirectories(pathOf(location).getParent());
                Files.createLink(pathOf(location), file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Copies a local table to a new folder, and returns its location. Local tables share their Parquet files. S3 gets
     * none of the checksum files that Hadoop keeps on a local disk.
     */
    public String copyTable(Path template) {
        String location = location() + "/t" + UUID.randomUUID().toString().substring(0, 8);
        try (Stream<Path> paths = Files.walk(template)) {
            for (Path path : paths.toList()) {
                String name = String.valueOf(path.getFileName());
                String target = location + "/" + template.relativize(path);
                if (store == null && !name.endsWith(".parquet")) {
                    Files.createDirectories(pathOf(target).getParent());
                    Files.copy(path, pathOf(target), StandardCopyOption.COPY_ATTRIBUTES);
                } else if (Files.isRegularFile(path) && !(name.startsWith(".") && name.endsWith(".crc"))) {
                    place(path, target);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return location;
    }

    public void deleteFolder(String location) {
        if (store != null) {
            store.deleteFolder(location);
        } else {
            FileSystemUtils.deleteRecursively(pathOf(location).toFile());
        }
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

    private static Path pathOf(String localLocation) {
        return Path.of(localLocation.substring("file:".length()));
    }
}
