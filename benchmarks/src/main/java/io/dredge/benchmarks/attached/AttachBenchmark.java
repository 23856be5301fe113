package io.dredge.benchmarks.attached;

import static org.apache.iceberg.types.Types.NestedField.required;

import io.dredge.benchmarks.Timings;
import io.dredge.harness.Api;
import io.dredge.harness.Checkout;
import io.dredge.harness.DredgeProcess;
import io.dredge.harness.JdbcLake;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.awaitility.Awaitility;

/** Attaches a JDBC catalog to a Dredge that has just started, and polls it again. Arguments: numbers of tables. */
public final class AttachBenchmark {
    private static final int TABLES_IN_A_NAMESPACE = 50;
    private static final Schema SCHEMA = new Schema(required(1, "id", Types.LongType.get()));

    private AttachBenchmark() {}

    public static void main(String[] args) {
        try (DredgeProcess dredge = new DredgeProcess(Checkout.scratch("attach").resolve("data"), List.of("-Xmx1g"))) {
            for (String tables : args.length == 0 ? List.of("1000", "10000") : List.of(args)) {
                measure(dredge.installation().api(), Integer.parseInt(tables));
            }
        }
        System.exit(0);
    }

    private static void measure(Api api, int tables) {
        String name = "c" + tables;
        try (JdbcLake lake = JdbcLake.onDisk()) {
            IntStream.range(0, tables)
                    .parallel()
                    .forEach(n -> lake.client()
                            .createTable(TableIdentifier.of("n" + n / TABLES_IN_A_NAMESPACE, "t" + n), SCHEMA));
            double attach = Timings.secondsOf(() -> {
                api.post("/catalogs", Map.of("name", name, "type", "jdbc", "properties", lake.properties()));
                awaitPoll(api, name, tables);
            });
            double poll = Timings.secondsOf(() -> {
                api.post("/catalogs/" + name + "/refresh", Map.of());
                awaitPoll(api, name, tables);
            });
            System.out.printf(
                    Locale.ROOT, "%,d tables: attached in %.1f s, polled again in %.1f s%n", tables, attach, poll);
        }
    }

    private static void awaitPoll(Api api, String name, int tables) {
        Awaitility.await()
                .atMost(Duration.ofMinutes(10))
                .until(
                        () -> api.get("/catalogs/" + name),
                        state -> state.get("status").asString().equals("ok")
                                && state.get("tables").asInt() == tables);
    }
}
