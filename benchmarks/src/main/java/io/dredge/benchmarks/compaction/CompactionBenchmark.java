package io.dredge.benchmarks.compaction;

import io.dredge.benchmarks.Timings;
import io.dredge.harness.DredgeProcess;
import io.dredge.harness.Installation;
import io.dredge.harness.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.util.FileSystemUtils;

/**
 * Times compaction from REST request to commit, beside Spark, DuckDB and a byte copy. An argument is a case: a {@link
 * Dataset}, a number of files and a {@link Work}, as in {@code lineitem-100} or {@code lineitem-2000:equality}.
 *
 * <p>{@code -Dbench.s3=true} keeps the tables on the S3 server. {@code -Dbench.alone=N} runs Dredge N times and no
 * peer, so that its first time is a cold one. {@code -Dbench.jvm=A;B} replaces the options of Dredge's JVM.
 */
public final class CompactionBenchmark {
    private CompactionBenchmark() {}

    private record Case(String name, Inputs inputs, Work work) {
        static Case parse(String name) {
            String[] parts = (name + ":binpack").split(":", -1);
            return new Case(name, Inputs.named(parts[0]), Work.valueOf(parts[1].toUpperCase(Locale.ROOT)));
        }

        /** With one in {@code share} of the files. */
        Subject table(Installation dredge, int share) {
            Subject subject = new Subject(
                    dredge, inputs.dataset().schema(), inputs.files().subList(0, inputs.count() / share));
            work.prepare(subject);
            return subject;
        }
    }

    public static void main(String[] arguments) throws IOException, SQLException {
        List<Case> cases = List.of(arguments.length == 0 ? new String[] {"sf1-100"} : arguments).stream()
                .map(Case::parse)
                .toList();
        cases.forEach(each -> each.inputs().files());
        Path scratch = Files.createTempDirectory(Inputs.FOLDER, "run-");
        try (DredgeProcess dredge = start(scratch)) {
            int alone = Integer.getInteger("bench.alone", 0);
            if (alone > 0) {
                cases.forEach(each -> runAlone(dredge.installation(), each, alone));
            } else {
                compare(dredge.installation(), scratch, cases);
            }
        }
        FileSystemUtils.deleteRecursively(scratch);
    }

    /** Dredge as {@code dredge up} runs it, with all its services and servers in a heap of 1 GB. */
    static DredgeProcess start(Path scratch) {
        List<String> options = new ArrayList<>(List.of("--paused"));
        if (!Boolean.getBoolean("bench.s3")) {
            options.addAll(List.of("--warehouse", "file://" + scratch.resolve("warehouse")));
        }
        List<String> jvm = List.of(System.getProperty("bench.jvm", "-Xmx1g").split(";", -1));
        return new DredgeProcess(scratch.resolve("data"), jvm, options.toArray(String[]::new));
    }

    private static void compare(Installation dredge, Path scratch, List<Case> cases) throws SQLException {
        try (Spark spark = new Spark("-Xmx6g", "-XX:+UseParallelGC", "-Dspark.sql.shuffle.partitions=2");
                DuckDb duckDb = new DuckDb()) {
            spark.catalog("lake", dredge.catalogProperties());
            for (Case each : cases) {
                try (Subject tenth = each.table(dredge, 10)) {
                    new Comparison(dredge, spark, duckDb, scratch, tenth, each.work()).warmUp();
                }
                try (Subject whole = each.table(dredge, 1)) {
                    new Comparison(dredge, spark, duckDb, scratch, whole, each.work()).run(each.name());
                }
            }
        }
    }

    private static void runAlone(Installation dredge, Case each, int runs) {
        try (Subject subject = each.table(dredge, 1)) {
            Timings times = new Timings();
            Map<String, Object> options = each.work().options();
            for (int run = 0; run < runs; run++) {
                subject.reset();
                times.time(() -> dredge.api().run(subject.id, "compact", options));
            }
            Comparison.print("%s: Dredge %s", each.name(), times);
        }
    }
}
