package io.dredge.benchmarks.workers;

import io.dredge.benchmarks.Timings;
import io.dredge.harness.Api;
import io.dredge.harness.Checkout;
import io.dredge.harness.Cluster;
import io.dredge.harness.IcebergRows;
import io.dredge.harness.Installation;
import io.dredge.harness.Lineitem;
import io.dredge.harness.Service;
import io.dredge.harness.ServiceProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.springframework.util.FileSystemUtils;

/** One job on one worker process, then on two, each held to a core of its own with {@code taskset}. */
public final class ScaleOutBenchmark {
    private static final int FILES = 120;
    private static final int RUNS = 3;

    /** A worker's JVM compiles on the worker's only core, and the second worker gets only half of each job. */
    private static final int WARM_UP_RUNS = 12;

    private static final Map<String, Object> SORT = Map.of(
            "strategy", "sort", "columns", List.of("l_shipdate"), "targetFileSize", "8MB", "maxGroupSize", "8MB");

    private ScaleOutBenchmark() {}

    public static void main(String[] arguments) {
        double scale = arguments.length > 0 ? Double.parseDouble(arguments[0]) : 1;
        Path folder = Checkout.scratch("scale-out");
        try (Cluster cluster = new Cluster(folder, Service::fromClassPath)
                .set("dredge.warehouse", "file://" + folder.resolve("warehouse"))) {
            Installation dredge = cluster.start();
            Table table = lineitem(dredge, scale);
            Timings[] times = new Timings[2];
            for (int core = 0; core < times.length; core++) {
                ServiceProcess worker = cluster.add(Service.WORKER)
                        .command("taskset", "-c", Integer.toString(core), Checkout.JAVA, "-Xmx1g");
                worker.start().awaitReady();
                time(dredge.api(), table, WARM_UP_RUNS);
                times[core] = time(dredge.api(), table, RUNS);
            }
            System.out.printf(
                    "One worker %s s, two workers %s s: %.2fx%n",
                    times[0], times[1], times[0].best() / times[1].best());
        }
        FileSystemUtils.deleteRecursively(folder.toFile());
        System.exit(0);
    }

    private static Timings time(Api api, Table table, int runs) {
        table.refresh();
        long written = table.currentSnapshot().snapshotId();
        String rows = Objects.requireNonNull(table.currentSnapshot().summary().get("total-records"));
        Timings times = new Timings();
        for (int run = 0; run < runs; run++) {
            times.time(() -> api.run(table.name(), "compact", SORT));
            table.refresh();
            Map<String, String> summary = table.currentSnapshot().summary();
            if (!rows.equals(summary.get("total-records")) || !rows.equals(summary.get("added-records"))) {
                throw new IllegalStateException("The job did not rewrite every row: " + summary);
            }
            table.manageSnapshots().rollbackTo(written).commit();
        }
        return times;
    }

    private static Table lineitem(Installation dredge, double scale) {
        Table table = dredge.newCatalog(Map.of("io-impl", "org.apache.iceberg.hadoop.HadoopFileIO"))
                .createTable(TableIdentifier.of(dredge.newNamespace(), "lineitem"), Lineitem.SCHEMA);
        AppendFiles append = table.newAppend();
        IntStream.range(0, FILES)
                .parallel()
                .mapToObj(part -> IcebergRows.write(
                        table, Lineitem.rows(scale, part, FILES).toList()))
                .toList()
                .forEach(append::appendFile);
        append.commit();
        return table;
    }
}
