package io.dredge.benchmarks.large;

import io.dredge.harness.Api;
import io.dredge.harness.Checkout;
import io.dredge.harness.DredgeProcess;
import io.dredge.harness.ErasureClient;
import io.dredge.harness.Installation;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.catalog.TableIdentifier;
import org.awaitility.Awaitility;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/**
 * Erases one person from large Iceberg tables and plans their compaction, with all of Dredge in one small heap. An
 * argument is a table's files, columns and snapshots, as in {@code 1000000/10/50}. {@code -Dbench.jvm=A;B} adds options
 * to Dredge's JVM.
 */
public final class LargeTableBenchmark {
    private LargeTableBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path scratch = Checkout.scratch("large");
        Path warehouse = scratch.resolve("warehouse");
        List<String> jvm = new ArrayList<>(List.of("-XX:+ExitOnOutOfMemoryError", "-Ddredge.erasure.watch-period=0s"));
        jvm.addAll(List.of(System.getProperty("bench.jvm", "-Xmx1g").split(";", -1)));
        try (DredgeProcess dredge =
                new DredgeProcess(scratch.resolve("data"), jvm, "--paused", "--warehouse", "file://" + warehouse)) {
            for (String size : arguments.length == 0 ? List.of("50000/100/10") : List.of(arguments)) {
                String[] parts = size.split("/", -1);
                String namespace = dredge.installation().newNamespace();
                GeneratedTable table = new GeneratedTable(
                        warehouse.resolve(namespace).resolve("t"),
                        Integer.parseInt(parts[0]),
                        Integer.parseInt(parts[1]),
                        Integer.parseInt(parts[2]));
                dredge.installation().catalog().registerTable(TableIdentifier.of(namespace, "t"), table.write());
                measure(dredge, namespace, size);
                FileSystemUtils.deleteRecursively(table.folder());
            }
        }
        System.exit(0);
    }

    private static void measure(DredgeProcess process, String namespace, String size) {
        Installation dredge = process.installation();
        Api api = dredge.api();
        String table = "lake." + namespace + ".t";
        ErasureClient erasures = new ErasureClient(api);
        erasures.declare(table, namespace + "_email", "email");
        time(process, size + ": erasure", () -> {
            String id = erasures.submit(namespace + "_email", GeneratedTable.PERSON);
            JsonNode request = await(process, "/erasures/" + id, Set.of("completed", "blocked"));
            if (!request.get("status").asString().equals("completed")
                    || request.get("rowsRemoved").asLong() != GeneratedTable.FILES_WITH_PERSON) {
                throw new IllegalStateException("The person was not erased: " + request);
            }
        });
        time(process, size + ": plan of a compaction", () -> api.dryRun(table, "compact", Map.of()));
    }

    private static JsonNode await(DredgeProcess dredge, String path, Set<String> statuses) {
        return Awaitility.await()
                .atMost(Duration.ofHours(1))
                .pollInterval(Duration.ofMillis(500))
                .failFast("Dredge has ended", () -> !dredge.process().isAlive())
                .until(
                        () -> dredge.installation().api().get(path),
                        now -> statuses.contains(now.get("status").asString()));
    }

    private static void time(DredgeProcess dredge, String name, Runnable work) {
        Instant start = Instant.now();
        Duration cpu = cpuOf(dredge);
        work.run();
        System.out.printf(
                Locale.ROOT,
                "%s in %.1f s, with %d CPU-seconds%n",
                name,
                Duration.between(start, Instant.now()).toMillis() / 1e3,
                cpuOf(dredge).minus(cpu).toSeconds());
    }

    private static Duration cpuOf(DredgeProcess dredge) {
        return dredge.process().info().totalCpuDuration().orElseThrow();
    }
}
