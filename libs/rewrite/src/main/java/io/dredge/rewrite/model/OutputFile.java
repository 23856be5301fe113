package io.dredge.rewrite.model;

import java.util.List;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * A finished file.
 *
 * @param splitOffsets where each row group starts
 * @param columns one for each leaf, in the schema's order
 * @param footer as parquet-java would read it
 */
public record OutputFile(
        String location,
        long size,
        long rows,
        List<Long> splitOffsets,
        List<ColumnSummary> columns,
        ParquetMetadata footer) {

    public OutputFile {
        splitOffsets = List.copyOf(splitOffsets);
        columns = List.copyOf(columns);
    }
}
