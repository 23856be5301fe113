package io.dredge.benchmarks.compaction;

import io.dredge.benchmarks.store.Measurements;
import io.dredge.benchmarks.store.Warehouse;
import io.dredge.harness.DredgeProcess;
import io.dredge.harness.Installation;
import io.dredge.harness.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;

/**
 * Times the bin-packing of a partitioned Iceberg table, from REST request to commit, beside Spark. The arguments are the
 * number of partitions, the files in each and TPC-H's scale: {@code 24 40 1} by default.
 *
 * <p>{@code -Dbench.runs=N} sets Spark's runs; with 0, Dredge runs alone. {@code -Dbench.own-runs=N} sets Dredge's,
 * which by default are as many. {@code -Dbench.jvm=A;B} replaces the options of Dredge's JVM. See
 * {@link Warehouse} for the store.
 */
public final class PartitionedBenchmark {
    private static final int PEER_RUNS = Integer.getInteger("bench.runs", 3);
    private static final int OWN_RUNS = Integer.getInteger("bench.own-runs", PEER_RUNS > 0 ? PEER_RUNS : 3);

    private final DailyLineitem data;
    private final Warehouse warehouse;
    private final Installation dredge;

    private PartitionedBenchmark(DailyLineitem data, Warehouse warehouse, Installation dredge) {
        this.data = data;
        this.warehouse = warehouse;
        this.dredge = dredge;
    }

    public static void main(String[] arguments) throws IOException {
        String[] size = arguments.length == 0 ? new String[] {"24", "40", "1"} : arguments;
        int partitions = Integer.parseInt(size[0]);
        DailyLineitem data = new DailyLineitem(partitions, Integer.parseInt(size[1]), Double.parseDouble(size[2]));
        System.out.printf(Locale.ROOT, "%d files, %.0f MB%n", data.fileCount(), data.bytes() / 1e6);
        Path scratch = Files.createTempDirectory(Inputs.FOLDER, "run-");
        List<String> jvm = List.of(System.getProperty("bench.jvm", "-Xmx1g").split(";", -1));
        try (Warehouse warehouse = Warehouse.open(scratch);
                DredgeProcess dredge = warehouse.startDredge(jvm, "--paused")) {
            new PartitionedBenchmark(data, warehouse, dredge.installation()).compare(dredge.process(), partitions);
        }
        FileSystemUtils.deleteRecursively(scratch);
    }

    private void compare(Process process, int partitions) {
        Measurements ours = new Measurements("Dredge", warehouse, process);
        Table ourResult = run(ours, OWN_RUNS, table -> dredge.api().run(table, "compact", Map.of()));
        System.out.println(ours);
        if (PEER_RUNS == 0) {
            return;
        }
        try (Spark spark = new Spark(warehouse.sparkOptions("-Xmx4g", "-XX:+UseParallelGC", warehouse.sparkMaster()))) {
            Map<String, String> catalog = new HashMap<>(dredge.catalogProperties());
            catalog.putAll(warehouse.fileIoProperties());
            spark.catalog("lake", catalog);
            Measurements theirs = new Measurements("Spark", warehouse, spark.process());
            Table theirResult = run(
                    theirs,
                    PEER_RUNS,
                    table -> spark.sql(
                            "call lake.system.rewrite_data_files(table => '%s', options => map('max-concurrent-file-group-rewrites', '%d'))",
                            table, partitions));
            String rows = "select count(*), bit_xor(xxhash64(*)) from %s";
            if (!spark.sql(rows, ourResult.name()).equals(spark.sql(rows, theirResult.name()))) {
                throw new IllegalStateException("Dredge's rows differ from Spark's");
            }
            System.out.println(theirs);
            System.out.printf(
                    Locale.ROOT,
                    "%s; output %.3fx Spark's bytes%n",
                    ours.against(theirs),
                    (double) total(ourResult, SnapshotSummary.TOTAL_FILE_SIZE_PROP)
                            / total(theirResult, SnapshotSummary.TOTAL_FILE_SIZE_PROP));
        }
    }

    /** Compacts a new table in each run, and keeps the last. */
    private Table run(Measurements measurements, int runs, Consumer<String> compact) {
        @Nullable Table table = null;
        do {
            if (table != null) {
                warehouse.deleteFolder(table.location() + "/data");
            }
            table = data.newTable(dredge, warehouse);
            String id = table.name();
            // Otherwise Dredge would measure the new table during the run.
            dredge.api().get("/tables/" + id + "/health?fresh=true");
            measurements.time(() -> compact.accept(id));
            table.refresh();
            if (total(table, SnapshotSummary.DELETED_FILES_PROP) != data.fileCount()) {
                throw new IllegalStateException("Not every file was rewritten: " + table.currentSnapshot());
            }
        } while (measurements.runs() < runs);
        return table;
    }

    private static long total(Table table, String property) {
        return Long.parseLong(table.currentSnapshot().summary().getOrDefault(property, "0"));
    }
}
