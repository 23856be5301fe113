package io.dredge.benchmarks.compaction;

import io.dredge.benchmarks.Timings;
import io.dredge.benchmarks.store.Warehouse;
import io.dredge.harness.DredgeProcess;
import io.dredge.harness.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.springframework.util.FileSystemUtils;

/** Shows what a heap of 1 GB can do. The arguments are some of {@code binpack}, {@code sort} and {@code equality}. */
public final class MemoryBenchmark {
    private static final Dataset LINEITEM = Dataset.named("lineitem-100");
    private static final int ORDERS = 2_010_000;
    private static final int KEYS_IN_FILE = 1_000_000;

    private MemoryBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path scratch = Files.createTempDirectory(Files.createDirectories(Inputs.FOLDER), "run-");
        try (Warehouse warehouse = Warehouse.open(scratch);
                DredgeProcess process = CompactionBenchmark.start(warehouse)) {
            Installation dredge = process.installation();
            for (String name : arguments.length == 0 ? List.of("binpack", "sort", "equality") : List.of(arguments)) {
                switch (name) {
                    case "binpack" -> repeated(dredge, LINEITEM, 48, Map.of());
                    case "sort" ->
                        repeated(dredge, Dataset.named("text"), 8, Map.of("strategy", "sort", "columns", "c0"));
                    case "equality" -> equality(dredge);
                    default -> throw new IllegalArgumentException("There is no case " + name);
                }
            }
        }
        FileSystemUtils.deleteRecursively(scratch);
    }

    private static void repeated(Installation dredge, Dataset dataset, int times, Map<String, Object> options) {
        List<Path> files = Collections.nCopies(times, new Inputs(dataset).files()).stream()
                .flatMap(List::stream)
                .toList();
        try (Subject subject = new Subject(dredge, dataset, files)) {
            compact(dredge, subject, options, rows(subject.inputs));
        }
    }

    /** Twenty million keys name the first lines of the even orders, of which the table has about a million. */
    private static void equality(Installation dredge) {
        try (Subject subject = new Subject(dredge, LINEITEM, new Inputs(LINEITEM).files())) {
            Record key = GenericRecord.create(LINEITEM.schema().select(LINEITEM.keyColumns()));
            subject.deleteByKey(
                    20,
                    file -> IntStream.range(0, KEYS_IN_FILE)
                            .map(n -> 2 * (20 * n + file + 1))
                            // TPC-H uses the first 8 of every 32 keys.
                            .mapToObj(order -> key.copy("l_orderkey", order / 8 * 32L + order % 8, "l_linenumber", 1)));
            compact(dredge, subject, Map.of(), rows(subject.inputs) - ORDERS / 2);
        }
    }

    private static void compact(Installation dredge, Subject subject, Map<String, Object> options, long expectedRows) {
        double seconds =
                Timings.secondsOf(() -> Comparison.print("%s", dredge.api().run(subject.id, "compact", options)));
        Comparison.requireSame(
                Long.toString(expectedRows),
                Long.toString(rows(subject.files(subject.head(), Expressions.alwaysTrue()))));
        Comparison.print("  %s in %.1f s", options, seconds);
    }

    private static long rows(List<DataFile> files) {
        return files.stream().mapToLong(DataFile::recordCount).sum();
    }
}
