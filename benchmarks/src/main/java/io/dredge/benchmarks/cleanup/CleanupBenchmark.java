package io.dredge.benchmarks.cleanup;

import io.dredge.benchmarks.Timings;
import io.dredge.benchmarks.store.RequestTrace;
import io.dredge.benchmarks.store.Warehouse;
import io.dredge.harness.Api;
import io.dredge.harness.Checkout;
import io.dredge.harness.DredgeProcess;
import io.dredge.harness.Installation;
import io.dredge.harness.Spark;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Orphan cleanup and then expiry, beside Spark's procedures on the same files. All of Dredge has a 512 MB heap.
 *
 * <p>Arguments: {@code both}, {@code dredge} or {@code prepare}, then any number of {@code FILES/SNAPSHOTS/ROUNDS}. The
 * property {@code dredge.jvm} adds options to Dredge's JVM. With {@code -Dbench.s3=true} the tables lie on the slow
 * store, and {@code -Dbench.trashFor=3d} has Dredge move orphans to the trash where Spark deletes them.
 */
public final class CleanupBenchmark {
    private static final int RETAINED = 10;
    private static final String TRASH_FOR = System.getProperty("bench.trashFor", "0s");

    private record Contender(String name, Warehouse warehouse, Timings orphans, Timings expiry) {
        Contender(String name, Warehouse warehouse) {
            this(name, warehouse, new Timings(), new Timings());
        }

        /** Gives what was left after each step. */
        List<String> time(AgedTable table, Runnable removeOrphans, Runnable expire) {
            time("orphans", orphans, removeOrphans);
            String between = table.contents();
            time("expiry", expiry, expire);
            return List.of(between, table.contents());
        }

        private void time(String step, Timings timings, Runnable work) {
            RequestTrace trace = warehouse.measure(name + "-" + step, () -> timings.time(work));
            System.out.println("  " + name + ", " + step + ": " + timings + (warehouse.isS3() ? ", " + trace : ""));
        }
    }

    private CleanupBenchmark() {}

    public static void main(String[] args) throws IOException {
        List<String> words = args.length > 1 ? List.of(args) : List.of("both", "10000/100/4", "100000/1000/3");
        Warehouse warehouse = Warehouse.open(Checkout.scratch("cleanup"));
        List<AgedTable> tables = new ArrayList<>();
        List<Integer> rounds = new ArrayList<>();
        for (String size : words.subList(1, words.size())) {
            String[] parts = size.split("/", -1);
            tables.add(new AgedTable(warehouse, Integer.parseInt(parts[0]), Integer.parseInt(parts[1])));
            rounds.add(Integer.parseInt(parts[2]));
        }
        if (!words.get(0).equals("prepare")) {
            List<String> jvm = List.of(("-Xmx512m -XX:+ExitOnOutOfMemoryError " + System.getProperty("dredge.jvm", ""))
                    .strip()
                    .split(" "));
            try (Spark spark = words.get(0).equals("both")
                            ? new Spark(warehouse.sparkOptions(
                                    "-Xmx4g",
                                    warehouse.sparkMaster(),
                                    "-Dspark.sql.shuffle.partitions=" + (warehouse.isS3() ? 24 : 4)))
                            : null;
                    DredgeProcess dredge = warehouse.startDredge(jvm, "--paused")) {
                for (int i = 0; i < tables.size(); i++) {
                    measure(warehouse, tables.get(i), rounds.get(i), dredge.installation(), spark);
                }
            }
        }
        System.exit(0);
    }

    private static void measure(
            Warehouse warehouse, AgedTable table, int rounds, Installation dredge, @Nullable Spark spark)
            throws IOException {
        Contender ours = new Contender("Dredge", warehouse);
        Contender theirs = new Contender("Spark", warehouse);
        List<String> left = List.of();
        for (int round = 0; round < rounds; round++) {
            left = withDredge(table, dredge, ours);
            if (spark != null) {
                List<String> expected = withSpark(table, spark, theirs);
                if (!left.equals(expected)) {
                    throw new AssertionError("Dredge left " + left + " and Spark " + expected);
                }
            }
        }
        table.remove();
        System.out.printf(
                Locale.ROOT,
                "%,d files, %,d snapshots; left after each step: %s%n",
                table.files,
                table.snapshots,
                left);
        if (spark != null) {
            System.out.printf(
                    Locale.ROOT,
                    "  Best against best: orphans %.1fx, expiry %.1fx%n",
                    theirs.orphans().best() / ours.orphans().best(),
                    theirs.expiry().best() / ours.expiry().best());
        }
    }

    private static List<String> withDredge(AgedTable table, Installation dredge, Contender times) throws IOException {
        table.reset();
        TableIdentifier name = TableIdentifier.of(dredge.newNamespace(), table.name);
        dredge.catalog().registerTable(name, table.metadataFile());
        String id = "lake." + name;
        Api api = dredge.api();
        // A table that has been managed for a while has had its first measuring.
        api.get("/tables/" + id + "/health?fresh=true");
        List<String> left = times.time(
                table,
                () -> api.run(id, "remove-orphans", Map.of("trashFor", TRASH_FOR)),
                () -> api.run(id, "expire-snapshots", Map.of("olderThan", "0s", "retainLast", RETAINED)));
        dredge.catalog().dropTable(name, false);
        return left;
    }

    private static List<String> withSpark(AgedTable table, Spark spark, Contender times) throws IOException {
        table.reset();
        // S3FileIO deletes in bulk, on as many threads as it is given.
        Map<String, String> catalog = new HashMap<>(times.warehouse().fileIoProperties());
        catalog.putAll(Map.of(
                "type",
                "hadoop",
                "warehouse",
                table.catalogRoot(),
                "s3.delete.batch-size",
                "1000",
                "s3.delete.num-threads",
                "16"));
        spark.catalog("peer", catalog);
        return times.time(
                table,
                () -> spark.sql(
                        "call peer.system.remove_orphan_files(table => 'db.%s', stream_results => true, prefix_listing => %s)",
                        table.name, times.warehouse().isS3()),
                () -> spark.sql(
                        "call peer.system.expire_snapshots(table => 'db.%s', older_than => timestamp '%s', retain_last => %d)",
                        table.name, Instant.now(), RETAINED));
    }
}
