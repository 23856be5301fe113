package io.dredge.benchmarks.compaction;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;

/** The files that are compacted, the same on every run. The first column is a number that rises from row to row. */
interface Dataset {
    /** The identity partition column of a partitioned dataset. File {@code n} holds {@code n % partitions()} in it. */
    String PARTITION = "part";

    /** From a name such as {@code shape-17}, {@code medium} or {@code lineitem-100}. */
    static Dataset named(String name) {
        String[] parts = name.split("-", 2);
        return switch (parts[0]) {
            case "shape" -> Shape.ofSeed(Integer.parseInt(parts[1]));
            case "medium" -> Shape.mediumCardinality();
            case "text" -> Shape.longText();
            case "tiny" -> new LineitemDataset(name, 0.01, Integer.parseInt(parts[1]));
            case "sf1" -> new LineitemDataset(name, 1, Integer.parseInt(parts[1]));
            case "lineitem" -> new LineitemDataset(name, 1.34, Integer.parseInt(parts[1]));
            default -> throw new IllegalArgumentException("There is no dataset " + name);
        };
    }

    String name();

    Schema schema();

    int fileCount();

    /** The rows of one file, counted from 0. */
    Stream<Record> rows(int file);

    /** The columns that together tell one row from all others. */
    List<String> keyColumns();

    /** The two columns that a sort or a z-order uses. */
    List<String> orderColumns();

    default String codec() {
        return "zstd";
    }

    default int partitions() {
        return 1;
    }

    default PartitionSpec spec() {
        return partitions() == 1
                ? PartitionSpec.unpartitioned()
                : PartitionSpec.builderFor(schema()).identity(PARTITION).build();
    }
}
