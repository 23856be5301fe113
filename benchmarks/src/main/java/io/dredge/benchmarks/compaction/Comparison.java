package io.dredge.benchmarks.compaction;

import io.dredge.benchmarks.Timings;
import io.dredge.benchmarks.store.Warehouse;
import io.dredge.harness.Installation;
import io.dredge.harness.Spark;
import io.dredge.storage.Upload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** One table, compacted by each contender in turn. No figure is printed unless they all wrote the same rows. */
record Comparison(
        Installation dredge,
        Warehouse warehouse,
        Spark spark,
        DuckDb duckDb,
        Path scratch,
        Subject subject,
        Work work) {
    private static final int MOST_RUNS = 5;
    private static final double SECONDS_FOR_EACH = Integer.getInteger("bench.seconds", 12);

    /** Has each contender do the work once, untimed. */
    void warmUp() {
        bySpark();
        subject.reset();
        byDredge();
        subject.reset();
    }

    /** Prints the figures, and returns how many times as fast as Spark Dredge was. */
    double run(String name) {
        Timings dredgeTimes = new Timings();
        Timings sparkTimes = new Timings();
        // Spark goes first: for some seconds after a delete, Dredge would wait for that writer's next statement.
        time(sparkTimes, this::bySpark);
        long theirs = subject.head();
        subject.reset();
        timeDredge(dredgeTimes);
        long ours = subject.head();
        String rows = duckDb.fingerprint(local(ours));
        requireSame(rows, duckDb.fingerprint(local(theirs)));

        repeat(dredgeTimes, SECONDS_FOR_EACH, () -> timeDredge(dredgeTimes));
        repeat(sparkTimes, SECONDS_FOR_EACH, () -> time(sparkTimes, this::bySpark));
        print("%s, %s: %.0f MB in, rows and hash %s", name, subject.dataset, bytes(subject.inputs) / 1e6, rows);
        print("  Dredge %s, Spark %s: %.1fx", dredgeTimes, sparkTimes, sparkTimes.best() / dredgeTimes.best());
        print("  output: %.3fx Spark's bytes", bytes(all(ours)) / bytes(all(theirs)));
        if (work == Work.BINPACK && !(subject.dataset instanceof Shape)) {
            print("  byte copy %s", timed(1, this::copyBytes));
            if (subject.isLocal()) {
                besideDuckDb(rows, dredgeTimes);
            }
        }
        if (work == Work.READS) {
            reads(ours, theirs);
        }
        for (Expression filter : work.orders() ? work.filters(subject.dataset) : List.<Expression>of()) {
            print(
                    "  %s opens %s of Dredge's output, %s of Spark's",
                    filter, opened(ours, filter), opened(theirs, filter));
        }
        return sparkTimes.best() / dredgeTimes.best();
    }

    private void timeDredge(Timings times) {
        time(times, this::byDredge);
        subject.requireAllRewritten();
    }

    private void byDredge() {
        dredge.api().run(subject.id, "compact", work.options(subject.dataset));
    }

    private void bySpark() {
        long rewritten = spark.number(
                "call lake.system.rewrite_data_files(table => '%s'%s)",
                subject.id, work.sparkArguments(subject.dataset));
        requireSame(Integer.toString(subject.inputs.size()), Long.toString(rewritten));
    }

    private void besideDuckDb(String rows, Timings dredgeTimes) {
        List<Path> inputs = subject.inputs.stream()
                .map(file -> Subject.path(file.location()))
                .toList();
        Path copy = Subject.path(subject.table.location() + "/data/duckdb.parquet");
        Timings times = timed(SECONDS_FOR_EACH / 2, () -> duckDb.copy(inputs, copy));
        requireSame(rows, duckDb.fingerprint(List.of(copy)));
        print("  DuckDB %s: %.1fx", times, times.best() / dredgeTimes.best());
    }

    private void reads(long ours, long theirs) {
        String query = "select * from " + subject.id + " version as of ";
        slowdown("Spark's scan", ours, theirs, version -> spark.call("Scan", Map.of("sql", query + version)));
        slowdown(
                "Spark's point queries",
                ours,
                theirs,
                version -> subject.points(2).forEach(point -> spark.sql(query + version + " where " + point)));
        Map<Long, List<Path>> files = Map.of(ours, local(ours), theirs, local(theirs));
        slowdown(
                "DuckDB's scan",
                ours,
                theirs,
                version -> duckDb.fingerprint(Objects.requireNonNull(files.get(version))));
        slowdown(
                "DuckDB's point queries",
                ours,
                theirs,
                version -> subject.points(10)
                        .forEach(point -> duckDb.lookUp(Objects.requireNonNull(files.get(version)), point)));
    }

    private static void slowdown(String name, long ours, long theirs, LongConsumer read) {
        Timings onOurs = new Timings();
        Timings onTheirs = new Timings();
        for (int run = 0; run < 2 || (run < 2 * MOST_RUNS && run * onOurs.best() < 1); run++) {
            onTheirs.time(() -> read.accept(theirs));
            onOurs.time(() -> read.accept(ours));
        }
        print(
                "  %s: %.3f s, and %.3f s on Spark's output: %.2fx",
                name, onOurs.best(), onTheirs.best(), onOurs.best() / onTheirs.best());
    }

    private void copyBytes() {
        try (Upload upload = dredge.storage().create(subject.table.location() + "/data/copy")) {
            for (DataFile file : subject.inputs) {
                byte[] content = dredge.storage().readAll(file.location());
                upload.write(content, 0, content.length);
            }
            upload.finish();
        }
    }

    private Timings timed(double seconds, Runnable contender) {
        Timings times = new Timings();
        time(times, contender);
        repeat(times, seconds, () -> time(times, contender));
        return times;
    }

    private void time(Timings times, Runnable contender) {
        warehouse.measure(subject.dataset.name(), () -> times.time(contender));
    }

    /** Runs a contender again until it has had about so many seconds. */
    private void repeat(Timings times, double seconds, Runnable timedRun) {
        for (int runs = 1; runs < MOST_RUNS && runs * times.best() < seconds; runs++) {
            subject.reset();
            timedRun.run();
        }
    }

    private String opened(long snapshot, Expression filter) {
        List<DataFile> files = subject.files(snapshot, filter);
        return String.format(
                Locale.ROOT,
                "%d of %d files (%.0f%%)",
                files.size(),
                all(snapshot).size(),
                100 * bytes(files) / bytes(all(snapshot)));
    }

    private List<DataFile> all(long snapshot) {
        return subject.files(snapshot, Expressions.alwaysTrue());
    }

    private List<Path> local(long snapshot) {
        return all(snapshot).stream()
                .map(file -> subject.isLocal() ? Subject.path(file.location()) : download(file))
                .toList();
    }

    private Path download(DataFile file) {
        try {
            return Files.write(
                    Files.createTempFile(scratch, "output", ".parquet"),
                    dredge.storage().readAll(file.location()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static double bytes(List<DataFile> files) {
        return files.stream().mapToDouble(DataFile::fileSizeInBytes).sum();
    }

    static void requireSame(String expected, String found) {
        if (!expected.equals(found)) {
            throw new IllegalStateException("The results differ: " + expected + " and " + found);
        }
    }

    static void print(String format, Object... arguments) {
        System.out.println(String.format(Locale.ROOT, format, arguments));
    }
}
