package io.dredge.benchmarks.erasure;

import io.dredge.benchmarks.Timings;
import io.dredge.benchmarks.store.RequestTrace;
import io.dredge.benchmarks.store.Warehouse;
import io.dredge.harness.Api;
import io.dredge.harness.DredgeProcess;
import io.dredge.harness.ErasureClient;
import io.dredge.harness.Installation;
import io.dredge.harness.Spark;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/**
 * Times erasure through the REST API. An argument is a case and the table's size in megabytes: {@code person-1000} is
 * one person beside Spark, {@code batch-1000} is 10,000 people beside a bin-pack, {@code upload-100} is a CSV of a
 * million addresses, and {@code files-1000} only writes the input. Those tables have 100 files. {@code partitioned-96} is
 * one person in 24 partitions of 40 files, and {@code many-1000} is one person in {@code -Dbench.files=10000}.
 *
 * <p>{@code -Dbench.s3=true} keeps the tables on the slow store, {@code -Dbench.runs=N} sets the timed runs, {@code
 * -Dbench.warmUp=SECONDS} the time to warm up, and {@code -Dbench.alone=true} leaves Spark out. {@code
 * -Dbench.filters=false} turns identity filters off, and {@code -Dbench.jvm=OPTION} is for Dredge's JVM, as for a profile.
 */
public final class ErasureBenchmark {
    private static final int RUNS = Integer.getInteger("bench.runs", 3);
    private static final OrdersLayout WARM_UP_LAYOUT = OrdersLayout.of("person", 100);
    private static final Duration WARM_UP = Duration.ofSeconds(Long.getLong("bench.warmUp", 30));
    private static final boolean FILTERS = Boolean.parseBoolean(System.getProperty("bench.filters", "true"));
    private static final int BATCH = 10_000;

    private final Installation dredge;
    private final Warehouse warehouse;
    private final FilterWatch filters;
    private final Api api;
    private final @Nullable Spark spark;
    private final Timings erasing = new Timings();
    private final Timings lastPass = new Timings();
    private final Timings whole = new Timings();
    private double filterShare;
    /** The count and the sum of the ids of what each contender left. */
    private final List<List<String>> results = new ArrayList<>();

    private ErasureBenchmark(Installation dredge, Warehouse warehouse, FilterWatch filters, @Nullable Spark spark) {
        this.warehouse = warehouse;
        this.filters = filters;
        this.dredge = dredge;
        this.spark = spark;
        api = dredge.api();
    }

    public static void main(String[] arguments) throws IOException {
        List<String[]> cases = List.of(arguments.length == 0 ? new String[] {"person-1000"} : arguments).stream()
                .map(name -> name.split("-", 2))
                .toList();
        cases.forEach(each -> CustomerOrders.files(layoutOf(each).megabytesOfOriginals()));
        if (cases.stream().allMatch(each -> each[0].equals("files"))) {
            return;
        }
        Path scratch = Files.createTempDirectory(CustomerOrders.FOLDER, "run-");
        List<String> jvm =
                new ArrayList<>(List.of("-Xmx1g", "-XX:+ExitOnOutOfMemoryError", "-Ddredge.erasure.watch-period=0s"));
        jvm.add("-Ddredge.erasure.filters=" + FILTERS);
        jvm.add("-Ddredge.erasure.filter-interval=2s");
        Optional.ofNullable(System.getProperty("bench.jvm")).ifPresent(jvm::add);
        try (Warehouse warehouse = Warehouse.open(scratch);
                DredgeProcess process = warehouse.startDredge(jvm, "--paused");
                Spark spark = Boolean.getBoolean("bench.alone")
                        ? null
                        : new Spark(warehouse.sparkOptions(
                                "-Xmx6g",
                                "-XX:+UseParallelGC",
                                warehouse.sparkMaster(),
                                "-Dspark.sql.shuffle.partitions=2"))) {
            Installation dredge = process.installation();
            if (spark != null) {
                Map<String, String> catalog = dredge.catalogProperties();
                catalog.putAll(warehouse.fileIoProperties());
                spark.catalog("lake", catalog);
            }
            FilterWatch filters = FilterWatch.of(scratch.resolve("data/postgres"));
            if (!WARM_UP.isZero()) {
                new ErasureBenchmark(dredge, warehouse, filters, spark).warmUp();
            }
            for (String[] each : cases) {
                new ErasureBenchmark(dredge, warehouse, filters, spark)
                        .run(each[0], layoutOf(each), String.join("-", each));
            }
        }
        FileSystemUtils.deleteRecursively(scratch);
    }

    private static OrdersLayout layoutOf(String[] kindAndSize) {
        return OrdersLayout.of(kindAndSize[0], Integer.parseInt(kindAndSize[1]));
    }

    /** For the same time, each contender erases one customer after another from a small table. */
    private void warmUp() {
        withTable(WARM_UP_LAYOUT, orders -> {
            warmUp(person -> new ErasureClient(api).erase(orders.type(), person));
            api.run(orders.id(), "compact", Map.of());
        });
        if (spark != null) {
            withTable(WARM_UP_LAYOUT, orders -> warmUp(person -> deleteWithSpark(spark, orders, person)));
        }
    }

    private static void warmUp(Consumer<String> erase) {
        Instant end = Instant.now().plus(WARM_UP);
        for (int customer = 0; Instant.now().isBefore(end); customer++) {
            erase.accept(CustomerOrders.address(customer));
        }
    }

    private void run(String kind, OrdersLayout layout, String name) {
        if (kind.equals("upload")) {
            withTable(layout, orders -> upload(orders, name));
            return;
        }
        boolean one = !kind.equals("batch");
        String[] people = one
                ? new String[] {CustomerOrders.PERSON}
                : IntStream.range(0, BATCH)
                        .mapToObj(n -> CustomerOrders.address(n * (CustomerOrders.CUSTOMERS / BATCH)))
                        .toArray(String[]::new);
        Timings peer = new Timings();
        for (int run = 0; run < RUNS; run++) {
            withTable(layout, orders -> erase(orders, people, name));
            if (!one) {
                withTable(
                        layout,
                        orders -> warehouse.measure(
                                name + "-bin-pack", () -> peer.time(() -> api.run(orders.id(), "compact", Map.of()))));
            } else if (spark != null) {
                withTable(layout, orders -> {
                    warehouse.measure(
                            name + "-spark",
                            () -> peer.time(() -> deleteWithSpark(spark, orders, CustomerOrders.PERSON)));
                    note(orders);
                });
            }
        }
        if (results.stream().distinct().count() > 1) {
            throw new IllegalStateException("The results differ: " + results);
        }
        System.out.printf(
                Locale.ROOT,
                "%s: filters %.2f%% of the table, erasure %s, last pass %s",
                name,
                100 * filterShare,
                erasing,
                lastPass);
        if (!one) {
            System.out.printf(Locale.ROOT, ", bin-pack %s: %.1fx its cost", peer, erasing.median() / peer.median());
            if (spark != null) {
                withTable(layout, orders -> {
                    double seconds = Timings.secondsOf(
                            () -> spark.sql("call lake.system.rewrite_data_files('%s')", orders.id()));
                    System.out.printf(
                            Locale.ROOT,
                            ", Spark's bin-pack %.1f: %.2fx its cost",
                            seconds,
                            erasing.median() / seconds);
                });
            }
        } else if (spark != null) {
            System.out.printf(
                    Locale.ROOT,
                    ", Spark %s: %.1fx faster, %.1fx with the last pass",
                    peer,
                    peer.median() / erasing.median(),
                    peer.median() / whole.median());
        }
        System.out.println();
    }

    /** One address in a hundred is a customer's. */
    private void upload(CustomerOrders orders, String name) {
        String csv = IntStream.range(0, CustomerOrders.CUSTOMERS)
                .mapToObj(n -> (n % 100 == 0 ? "" : "no.") + CustomerOrders.address(n))
                .collect(Collectors.joining("\n", orders.type() + "\n", "\n"));
        Instant start = Instant.now();
        String id = Api.send(api.request("/api/v1/erasures/csv?immediate=true")
                        .header("Content-Type", "text/csv")
                        .POST(HttpRequest.BodyPublishers.ofString(csv)))
                .ok()
                .get("id")
                .asString();
        Duration accepted = Duration.between(start, Instant.now());
        JsonNode done = new ErasureClient(api).expect(id, "completed");
        System.out.printf(
                Locale.ROOT,
                "%s: accepted after %.1f s, completed after %.1f s, %s rows removed%n",
                name,
                accepted.toMillis() / 1e3,
                Duration.between(start, Instant.now()).toMillis() / 1e3,
                done.get("rowsRemoved"));
    }

    /** The erasure ends when the old files are gone, as Spark's does. */
    private void erase(CustomerOrders orders, String[] people, String name) {
        AtomicReference<String> id = new AtomicReference<>();
        Instant start = Instant.now();
        RequestTrace trace = warehouse.measure(name, () -> {
            id.set(new ErasureClient(api).submit(orders.type(), people));
            // The server's clock gives the times, so asking often would only take CPU from the work.
            Awaitility.await()
                    .atMost(Duration.ofMinutes(10))
                    .pollInterval(Duration.ofMillis(250))
                    .until(() -> api.get("/erasures/" + id.get()).hasNonNull("finishedAt"));
        });
        JsonNode request = api.get("/erasures/" + id.get());
        whole.add(
                Duration.between(start, Instant.parse(request.get("finishedAt").asString())));
        System.out.printf(
                "  the last pass read %s files and ruled out %s%s%n",
                request.at("/tables/0/filesRead"),
                request.at("/tables/0/filesRuledOut"),
                warehouse.isS3() ? "; in all " + trace : "");
        Instant destroyed = Instant.parse(request.at("/tables/0/destroyedAt").asString());
        erasing.add(Duration.between(start, destroyed));
        lastPass.add(Duration.between(
                destroyed, Instant.parse(request.get("finishedAt").asString())));
        orders.table().refresh();
        if (request.get("rowsRemoved").asLong() == 0 || orders.table().history().size() < 50) {
            throw new IllegalStateException("Nobody was erased, or history was lost: " + request);
        }
        note(orders);
    }

    private static void deleteWithSpark(Spark engine, CustomerOrders orders, String person) {
        String name = orders.id().substring("lake.".length());
        engine.sql("delete from %s where email = '%s'", orders.id(), person);
        engine.sql("call lake.system.rewrite_manifests('%s')", name);
        engine.sql("call lake.system.expire_snapshots('%s', timestamp '2999-01-01 00:00:00', 1)", name);
    }

    private void note(CustomerOrders orders) {
        if (spark != null) {
            // Spark would take minutes to add up the ids in thousands of files.
            String sum = orders.total("total-data-files") < 1_000 ? "sum(id)" : "max(id)";
            results.add(
                    spark.sql("select count(*), %s from %s", sum, orders.id()).get(0));
        }
    }

    private void withTable(OrdersLayout layout, Consumer<CustomerOrders> work) {
        CustomerOrders orders = CustomerOrders.create(dredge, warehouse, layout);
        if (FILTERS) {
            filterShare = (double) filters.await(orders.id()) / orders.total("total-files-size");
        }
        // Otherwise the first measurement of the new table's health would fall into the timed work.
        api.get("/tables/" + orders.id() + "/health");
        work.accept(orders);
        orders.drop(dredge, warehouse);
    }
}
