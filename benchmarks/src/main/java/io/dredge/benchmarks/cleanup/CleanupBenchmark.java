package io.dredge.benchmarks.cleanup;

import io.dredge.benchmarks.Timings;
import io.dredge.harness.Api;
import io.dredge.harness.Checkout;
import io.dredge.harness.DredgeProcess;
import io.dredge.harness.Installation;
import io.dredge.harness.Spark;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Orphan cleanup and then expiry, beside Spark's procedures on the same files. All of Dredge has a 512 MB heap.
 *
 * <p>Arguments: {@code both}, {@code dredge} or {@code prepare}, then any number of {@code FILES/SNAPSHOTS/ROUNDS}. The
 * property {@code dredge.jvm} adds options to Dredge's JVM.
 */
public final class CleanupBenchmark {
    private static final int RETAINED = 10;

    private record Contender(Timings orphans, Timings expiry) {
        Contender() {
            this(new Timings(), new Timings());
        }

        /** Gives what was left after each step. */
        List<String> time(AgedTable table, Runnable removeOrphans, Runnable expire) {
            orphans.time(removeOrphans);
            String between = table.contents();
            expiry.time(expire);
            return List.of(between, table.contents());
        }
    }

    private CleanupBenchmark() {}

    public static void main(String[] args) throws IOException {
        List<String> words = args.length > 1 ? List.of(args) : List.of("both", "10000/100/4", "100000/1000/3");
        List<AgedTable> tables = new ArrayList<>();
        List<Integer> rounds = new ArrayList<>();
        for (String size : words.subList(1, words.size())) {
            String[] parts = size.split("/", -1);
            tables.add(new AgedTable(Integer.parseInt(parts[0]), Integer.parseInt(parts[1])));
            rounds.add(Integer.parseInt(parts[2]));
        }
        if (!words.get(0).equals("prepare")) {
            List<String> jvm = List.of(("-Xmx512m -XX:+ExitOnOutOfMemoryError " + System.getProperty("dredge.jvm", ""))
                    .strip()
                    .split(" "));
            try (Spark spark = words.get(0).equals("both")
                            ? new Spark("-Xmx4g", "-Dspark.sql.shuffle.partitions=4")
                            : null;
                    DredgeProcess dredge =
                            new DredgeProcess(Checkout.scratch("cleanup").resolve("data"), jvm, "--paused")) {
                for (int i = 0; i < tables.size(); i++) {
                    measure(tables.get(i), rounds.get(i), dredge.installation(), spark);
                }
            }
        }
        System.exit(0);
    }

    private static void measure(AgedTable table, int rounds, Installation dredge, @Nullable Spark spark)
            throws IOException {
        Contender ours = new Contender();
        Contender theirs = new Contender();
        List<String> left = List.of();
        for (int round = 0; round < rounds; round++) {
            left = withDredge(table, dredge, ours);
            System.out.println("  Dredge: orphans " + ours.orphans() + ", expiry " + ours.expiry());
            if (spark != null) {
                List<String> expected = withSpark(table, spark, theirs);
                if (!left.equals(expected)) {
                    throw new AssertionError("Dredge left " + left + " and Spark " + expected);
                }
                System.out.println("  Spark:  orphans " + theirs.orphans() + ", expiry " + theirs.expiry());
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
                () -> api.run(id, "remove-orphans", Map.of("trashFor", "0s")),
                () -> api.run(id, "expire-snapshots", Map.of("olderThan", "0s", "retainLast", RETAINED)));
        dredge.catalog().dropTable(name, false);
        return left;
    }

    private static List<String> withSpark(AgedTable table, Spark spark, Contender times) throws IOException {
        table.reset();
        spark.catalog("peer", Map.of("type", "hadoop", "warehouse", "file:" + AgedTable.warehouse()));
        return times.time(
                table,
                () -> spark.sql(
                        "call peer.system.remove_orphan_files(table => 'db.%s', stream_results => true)", table.name),
                () -> spark.sql(
                        "call peer.system.expire_snapshots(table => 'db.%s', older_than => timestamp '%s', retain_last => %d)",
                        table.name, Instant.now(), RETAINED));
    }
}
