package io.dredge.benchmarks.compaction;

import io.dredge.harness.Lineitem;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;

/** TPC-H's {@code lineitem} at a scale factor. */
record LineitemDataset(String name, double scale, int fileCount) implements Dataset {
    @Override
    public Schema schema() {
        return TypeUtil.assignIncreasingFreshIds(Lineitem.SCHEMA);
    }

    @Override
    public Stream<Record> rows(int file) {
        return Lineitem.rows(scale, file, fileCount);
    }

    @Override
    public List<String> keyColumns() {
        return List.of("l_orderkey", "l_linenumber");
    }

    @Override
    public List<String> orderColumns() {
        return List.of("l_shipdate", "l_partkey");
    }
}
