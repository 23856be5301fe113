package io.dredge.benchmarks.commits;

import io.dredge.benchmarks.Timings;
import io.dredge.embedded.Database;
import io.dredge.embedded.EmbeddedServer;
import io.dredge.harness.Checkout;
import io.dredge.harness.Cluster;
import io.dredge.harness.Installation;
import io.dredge.harness.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.springframework.util.FileSystemUtils;

/**
 * The coordinator beside Iceberg's reference REST servlet, on one PostgreSQL. Arguments: {@code local} or {@code s3},
 * then steps: {@code WRITERSxAPPENDS} for many writers, {@code SNAPSHOTS:COMMITS} for one.
 */
public final class CommitBenchmark {
    private static final String HEAP = "-Xmx1500m";
    private static final List<String> STEPS = List.of("1:300", "1:300", "200x3", "200x3", "10000:30");

    private CommitBenchmark() {}

    public static void main(String[] args) throws IOException {
        Logs.silence();
        boolean onS3 = args.length > 0 && args[0].equals("s3");
        Path folder = Checkout.scratch("commits");
        try (Cluster cluster = new Cluster(folder, Service::fromClassPath)) {
            cluster.coordinator().command(Checkout.JAVA, HEAP);
            if (!onS3) {
                cluster.set("dredge.warehouse", "file://" + Files.createDirectory(folder.resolve("lake")));
            }
            Stream.of(cluster.postgres(), cluster.kafka(), cluster.s3())
                    .parallel()
                    .forEach(EmbeddedServer::start);
            cluster.coordinator().start().awaitReady();
            Installation dredge = new Installation(folder);
            Map<String, String> files = Map.of("io-impl", (onS3 ? S3FileIO.class : PlainFiles.class).getName());
            Database database = cluster.postgres().createDatabase("reference");
            Map<String, String> jdbcCatalog = new HashMap<>(dredge.catalogProperties());
            jdbcCatalog.putAll(files);
            jdbcCatalog.putAll(Map.of(
                    "uri",
                    database.url(),
                    "jdbc.user",
                    database.user(),
                    "jdbc.password",
                    database.password(),
                    "clients",
                    "20",
                    "warehouse",
                    onS3
                            ? cluster.s3().createBucket("reference")
                            : folder.resolve("reference").toString()));
            try (ReferenceCatalogProcess server = new ReferenceCatalogProcess(folder, HEAP, jdbcCatalog)) {
                Contender ours = new Contender(() -> dredge.newCatalog(files));
                Contender reference = new Contender(
                        () -> dredge.newCatalog(Map.of("uri", server.uri(), "io-impl", files.get("io-impl"))));
                for (String step : args.length < 2 ? STEPS : List.of(args).subList(1, args.length)) {
                    List<Integer> numbers = Stream.of(step.split("[x:]", 2))
                            .map(Integer::valueOf)
                            .toList();
                    if (step.contains("x")) {
                        manyWriters(ours, reference, numbers.get(0), numbers.get(1));
                    } else {
                        oneWriter(ours, reference, numbers.get(0), numbers.get(1));
                    }
                }
            }
        }
        FileSystemUtils.deleteRecursively(folder);
        System.exit(0);
    }

    private static void manyWriters(Contender ours, Contender reference, int writers, int appends) {
        System.out.println(writers + " writers, " + appends + " appends each");
        Contender.Rush base = reference.rush(writers, appends, Map.of());
        print("reference", base, base);
        print("turns", ours.rush(writers, appends, Map.of()), base);
        print("rebase", ours.rush(writers, appends, Map.of("dredge.append-only", "true")), base);
    }

    private static void print(String name, Contender.Rush rush, Contender.Rush base) {
        System.out.printf(
                Locale.ROOT,
                "  %-9s %4d landed, %4d failed, %5.1f s, %5.1f commits/s, %.1fx%n",
                name,
                rush.landed(),
                rush.failed(),
                rush.seconds(),
                rush.rate(),
                rush.rate() / base.rate());
    }

    /** The servers take turns commit by commit, so that whatever else the machine does falls on both. */
    private static void oneWriter(Contender ours, Contender reference, int snapshots, int commits) {
        Table ourTable = ours.withHistory(snapshots);
        Table theirTable = reference.withHistory(snapshots);
        Timings ourTimes = new Timings();
        Timings theirTimes = new Timings();
        for (int commit = 0; commit < commits; commit++) {
            ourTimes.time(() -> Contender.append(ourTable));
            theirTimes.time(() -> Contender.append(theirTable));
        }
        if (Stream.of(ourTable, theirTable)
                .anyMatch(table -> Contender.livePaths(table).size() != commits + 1)) {
            throw new IllegalStateException("A table lacks a commit's file");
        }
        System.out.printf(
                Locale.ROOT,
                "One writer from %d snapshots, median (90th percentile) of %d commits: Dredge %.1f (%.1f) ms, reference %.1f (%.1f) ms, %.2fx%n",
                snapshots,
                commits,
                ourTimes.median() * 1e3,
                ourTimes.percentile(90) * 1e3,
                theirTimes.median() * 1e3,
                theirTimes.percentile(90) * 1e3,
                theirTimes.median() / ourTimes.median());
    }
}
