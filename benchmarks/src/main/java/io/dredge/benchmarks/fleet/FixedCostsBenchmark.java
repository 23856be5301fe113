package io.dredge.benchmarks.fleet;

import static org.awaitility.Awaitility.await;

import io.dredge.benchmarks.Timings;
import io.dredge.harness.Api;
import io.dredge.harness.DredgeProcess;
import io.dredge.harness.ErasureClient;
import io.dredge.harness.HandwrittenLog;
import io.dredge.harness.IcebergRows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;

/**
 * What Dredge costs when there is little or no data: the CPU time of its JVM, and what it asks of PostgreSQL.
 *
 * <p>Arguments: the cases to run, each with its size. {@code idle=60} does nothing for that many seconds, {@code tags=50}
 * and {@code compactions=20} run that many jobs on a tiny table, {@code tables=300} erases a person who is in one of that
 * many tables, and {@code commits=50000} one who is in one commit of a Delta table. Arguments that begin with a hyphen
 * go to Dredge's JVM.
 */
public final class FixedCostsBenchmark {
    private static final List<String> ALL =
            List.of("idle=60", "tags=50", "compactions=20", "tables=300", "commits=50000");
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "email", Types.StringType.get()));

    private final Path folder;
    private final DredgeProcess dredge;
    private final Catalog catalog;
    private final Api api;
    private final ErasureClient erasures;
    private final StatementLog database;

    private FixedCostsBenchmark(Path folder, DredgeProcess dredge) {
        this.folder = folder;
        this.dredge = dredge;
        catalog = Fleet.plainClient(dredge.installation());
        api = dredge.installation().api();
        erasures = new ErasureClient(api);
        database = new StatementLog(folder.resolve("data/postgres"));
    }

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createTempDirectory("fixed-costs").toRealPath();
        List<String> cases = List.of(arguments).stream()
                .filter(argument -> !argument.startsWith("-"))
                .toList();
        List<String> options = new ArrayList<>(List.of("-Xmx1g"));
        List.of(arguments).stream().filter(argument -> argument.startsWith("-")).forEach(options::add);
        System.out.println("Dredge's data and logs are in " + folder);
        try (DredgeProcess dredge = new DredgeProcess(
                folder.resolve("data"), options, "--warehouse", "file://" + folder.resolve("warehouse"))) {
            FixedCostsBenchmark benchmark = new FixedCostsBenchmark(folder, dredge);
            // The scheduler runs, but starts nothing before the day after tomorrow.
            String day =
                    LocalDate.now(ZoneOffset.UTC).plusDays(2).getDayOfWeek().name();
            benchmark.api.put("/policies/lake", Map.of("windows", List.of(day)));
            for (String name : cases.isEmpty() ? ALL : cases) {
                benchmark.run(name.split("=", 2)[0], Integer.parseInt(name.split("=", 2)[1]));
            }
        }
    }

    private void run(String name, int size) {
        switch (name) {
            case "idle" -> idle(size);
            case "tags" -> tags(size);
            case "compactions" -> compactions(size);
            case "tables" -> tables(size);
            case "commits" -> commits(size);
            default -> throw new IllegalArgumentException("There is no case '" + name + "': choose from " + ALL);
        }
    }

    private void idle(int seconds) {
        // The compiler is still busy with the start, and the scheduler has yet to slow down.
        pause(60);
        measure("idle", seconds, "second", () -> pause(seconds));
    }

    private void tags(int count) {
        String table = create(dredge.installation().newNamespace(), 0, 1);
        api.put("/tables/" + table + "/refs/first", Map.of("type", "tag"));
        measure(
                "tags",
                count,
                "tag",
                () -> IntStream.range(0, count)
                        .forEach(number -> api.put("/tables/" + table + "/refs/tag" + number, Map.of("type", "tag"))));
    }

    private void compactions(int count) {
        String namespace = dredge.installation().newNamespace();
        List<String> tables = IntStream.range(0, count)
                .mapToObj(number -> create(namespace, number, 5))
                .toList();
        awaitMeasured();
        measure(
                "compactions",
                count,
                "job",
                () -> tables.forEach(table -> {
                    String job = api.submit(table, "compact", Map.of(), false);
                    awaitRow("job where status = 'SUCCEEDED' and groups_done = 1 and id = '" + job + "'", 10);
                }));
    }

    private void tables(int count) {
        String namespace = dredge.installation().newNamespace();
        IntStream.range(0, count)
                .forEach(number -> erasures.declare(create(namespace, number, 1), "tables_email", "email"));
        awaitMeasured();
        measure("erasure across " + count + " tables", count, "table", () -> erase("tables_email", count / 2));
    }

    /** Each commit adds one file, as a stream does. */
    private void commits(int count) {
        HandwrittenLog log = new HandwrittenLog(folder.resolve("warehouse/stream"), Map.of());
        String others = log.write("others.parquet", 1, 2, 3);
        String info = HandwrittenLog.line(
                "commitInfo",
                Map.of("operation", "STREAMING UPDATE", "operationParameters", Map.of("outputMode", "Append")));
        log.commit(info, others);
        for (int version = 2; version < count; version++) {
            String name = "part-" + version + ".parquet";
            if (version == count / 2) {
                log.commit(info, log.write(name, 6, 7, 8));
            } else {
                copy(log.folder().resolve("others.parquet"), log.folder().resolve(name));
                log.commit(info, others.replace("others.parquet", name));
            }
        }
        String table = api.connect(dredge.installation().newNamespace() + ".stream", "delta", log.location());
        erasures.declare(table, "commits_email", "email");
        awaitMeasured();
        measure("erasure in " + count + " commits", 1, "erasure", () -> erase("commits_email", 7));
    }

    private void erase(String type, int person) {
        String id = erasures.submit(type, "p" + person + "@example.com");
        awaitRow("erasure where status in ('COMPLETED', 'BLOCKED') and id = '" + id + "'", 100);
        erasures.expect(id, "completed");
    }

    private String create(String namespace, long number, int files) {
        Table table = catalog.createTable(TableIdentifier.of(namespace, "t" + number), SCHEMA);
        var append = table.newFastAppend();
        for (int file = 0; file < files; file++) {
            append.appendFile(IcebergRows.write(
                    table,
                    List.of(
                            IcebergRows.of(table, number, "p" + number + "@example.com"),
                            IcebergRows.of(table, -1L, "other@example.com"))));
        }
        append.commit();
        return "lake." + namespace + ".t" + number;
    }

    private void awaitMeasured() {
        awaitRow("""
                (select) one where not exists (
                    select from managed_table left join table_health on table_key = key
                    where changes is distinct from commit_count + conflict_count)""", 100);
    }

    /** Asks PostgreSQL, because asking the API would add to the counts. */
    private void awaitRow(String rows, int everyMillis) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(everyMillis))
                .atMost(Duration.ofMinutes(20))
                .until(() -> database.jdbc()
                        .sql("select exists (select from " + rows + ")")
                        .query(Boolean.class)
                        .single());
    }

    private void measure(String name, double units, String unit, Runnable work) {
        StatementLog.Mark start = database.mark();
        Duration before = cpu();
        double seconds = Timings.secondsOf(work);
        double cpuSeconds = cpu().minus(before).toMillis() / 1e3;
        StatementLog.Counts counts = database.since(start);
        System.out.printf(
                Locale.ROOT,
                "%s: %.1f s, %.1f CPU-seconds. For each %s: %.0f ms, %.0f ms of CPU, %.1f statements, %.1f transactions, %.1f that write%n",
                name,
                seconds,
                cpuSeconds,
                unit,
                1e3 * seconds / units,
                1e3 * cpuSeconds / units,
                counts.statements() / units,
                counts.transactions() / units,
                counts.writes() / units);
    }

    private Duration cpu() {
        return dredge.process().info().totalCpuDuration().orElseThrow();
    }

    private static void pause(int seconds) {
        await().pollDelay(Duration.ofSeconds(seconds)).forever().until(() -> true);
    }

    private static void copy(Path from, Path to) {
        try {
            Files.copy(from, to);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
