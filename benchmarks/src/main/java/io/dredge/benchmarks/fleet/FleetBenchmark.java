package io.dredge.benchmarks.fleet;

import static org.awaitility.Awaitility.await;

import io.dredge.benchmarks.Timings;
import io.dredge.harness.Api;
import io.dredge.harness.DredgeProcess;
import io.dredge.harness.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/**
 * All three services in one 1 GB heap, with many tables: first idle, then with every table's work due at once.
 *
 * <p>Arguments: a folder, the number of tables, and {@code fill} to create them and stop. Tables in the folder are used
 * again.
 */
public final class FleetBenchmark {
    private static final int REQUESTS = 500;
    private static final int COMMITS = 6;

    private final Random random = new Random(1);
    private final Api api;
    private final Fleet fleet;
    private final int size;

    private FleetBenchmark(Installation dredge, int size) {
        this.size = size;
        api = dredge.api();
        fleet = new Fleet(dredge, size);
    }

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectories(Path.of(arguments.length > 0 ? arguments[0] : "target/fleet"))
                .toAbsolutePath();
        int size = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 10_000;
        try (DredgeProcess dredge = new DredgeProcess(
                folder.resolve("data"), List.of("-Xmx1g"), "--warehouse", "file://" + folder.resolve("warehouse"))) {
            FleetBenchmark benchmark = new FleetBenchmark(dredge.installation(), size);
            benchmark.fill();
            if (arguments.length < 3) {
                benchmark.run();
            }
        }
    }

    private void fill() {
        hold();
        fleet.fill();
        await().pollInterval(Duration.ofSeconds(2))
                .atMost(Duration.ofHours(1))
                .until(() ->
                        metric("dredge_tables{condition=\"unmeasured\"}") == 0 && metric("dredge_tables{") == size);
    }

    /** Every table's work is due and is weighed in each pass, but its window opens the day after tomorrow. */
    private void hold() {
        String day = java.time.LocalDate.now(ZoneOffset.UTC)
                .plusDays(2)
                .getDayOfWeek()
                .name();
        api.put("/policies/lake", Map.of("windows", List.of(day), "budget.bytesPerDay", "1TB"));
    }

    private void run() {
        System.out.println(size + " tables");
        for (int request = 0; request < 2 * REQUESTS; request++) {
            api.get(health());
            api.get(request % 4 == 0 ? anyPage() : health());
        }
        double measurements = metric("dredge_health_measurement_seconds_count");
        phase("idle");
        System.out.printf(
                Locale.ROOT,
                "  tables read meanwhile: %.0f%n",
                metric("dredge_health_measurement_seconds_count") - measurements);
        commits();

        api.put("/policies/lake", Map.of("budget.bytesPerDay", "1TB"));
        await().atMost(Duration.ofMinutes(2))
                .until(() -> api.get("/scheduler").at("/jobs/ready").asInt(0) > 0);
        double jobs = metric("dredge_jobs_finished_total");
        double seconds = Timings.secondsOf(() -> {
            phase("all work due");
            commits();
        });
        System.out.printf(
                Locale.ROOT, "  jobs ended: %.1f a second%n", (metric("dredge_jobs_finished_total") - jobs) / seconds);
        hold();
        System.out.printf(
                Locale.ROOT,
                "longest pass %.2f s; live heap %.0f MB; %d series%n",
                metric("dredge_scheduler_pass_seconds_max"),
                metric("jvm_memory_used_bytes{area=\"heap\",id=\"G1 Old") / (1 << 20),
                api.metrics().lines().filter(line -> line.startsWith("dredge_")).count());
        largeTable();
    }

    private void phase(String name) {
        System.out.println(name);
        double passes = metric("dredge_scheduler_pass_seconds_count");
        double passSeconds = metric("dredge_scheduler_pass_seconds_sum");
        time("table list, first page", () -> "/tables");
        time("table list, any page", this::anyPage);
        time("a table's health", this::health);
        await().atMost(Duration.ofMinutes(2)).until(() -> metric("dredge_scheduler_pass_seconds_count") > passes);
        double count = metric("dredge_scheduler_pass_seconds_count") - passes;
        System.out.printf(
                Locale.ROOT,
                "  scheduling pass: mean %.2f s of %.0f%n",
                (metric("dredge_scheduler_pass_seconds_sum") - passSeconds) / count,
                count);
    }

    private void time(String name, Supplier<String> route) {
        Timings timings = new Timings();
        for (int request = 0; request < REQUESTS; request++) {
            timings.time(() -> api.get(route.get()));
        }
        System.out.printf(
                Locale.ROOT,
                "  %s: median %.1f ms, p99 %.1f ms%n",
                name,
                1e3 * timings.median(),
                1e3 * timings.percentile(99));
    }

    /** Through the list's figures, which only the workers' own measurements change. */
    private void commits() {
        Timings timings = new Timings();
        for (int commit = 0; commit < COMMITS; commit++) {
            int table = 10 * random.nextInt(size / 10) + 1;
            timeCommit(timings, Fleet.id(table), () -> fleet.append(table));
        }
        printCommits(timings);
    }

    /** Each commit comes right after the last was measured, so it waits out the least interval. */
    private void largeTable() {
        int files = 10 * size;
        String namespace = "large" + System.currentTimeMillis();
        String id = "lake." + namespace + ".large";
        System.out.println("one table of " + files + " files, committed to without a pause");
        org.apache.iceberg.Table table = fleet.createLarge(namespace, files);
        await().atMost(Duration.ofMinutes(2))
                .until(() -> api.get("/tables/" + id).path("dataFiles").asInt(0) >= files);
        Timings timings = new Timings();
        for (int commit = 0; commit < COMMITS / 2; commit++) {
            timeCommit(timings, id, () -> Fleet.list(table, 1));
        }
        printCommits(timings);
        fleet.drop(namespace);
    }

    private void timeCommit(Timings timings, String id, Runnable commit) {
        long bytes = api.get("/tables/" + id).get("dataBytes").asLong();
        commit.run();
        timings.time(() -> await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(1))
                .until(() -> api.get("/tables/" + id).get("dataBytes").asLong() != bytes));
    }

    private static void printCommits(Timings timings) {
        System.out.printf(
                Locale.ROOT,
                "  commit to stored health: median %.2f s, longest %.2f s%n",
                timings.median(),
                timings.percentile(100));
    }

    private String anyPage() {
        return "/tables?page=" + random.nextInt(Math.max(1, size / 50));
    }

    private String health() {
        return "/tables/" + Fleet.id(random.nextInt(size)) + "/health";
    }

    private double metric(String prefix) {
        return api.metrics()
                .lines()
                .filter(line -> line.startsWith(prefix))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }
}
