package io.dredge.iceberg.files;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** A new data or delete file, in a form that survives JSON. */
public record WrittenFile(
        String location,
        PartitionId partition,
        long size,
        long rows,
        int sortOrderId,
        @Nullable List<Long> splitOffsets,
        Map<Integer, Long> columnSizes,
        Map<Integer, Long> valueCounts,
        Map<Integer, Long> nullCounts,
        Map<Integer, Long> nanCounts,
        Map<Integer, ByteBuffer> lowerBounds,
        Map<Integer, ByteBuffer> upperBounds) {

    public static WrittenFile of(
            String location,
            PartitionId partition,
            long size,
            int sortOrderId,
            @Nullable List<Long> splitOffsets,
            Metrics metrics) {
        return new WrittenFile(
                location,
                partition,
                size,
                metrics.recordCount(),
                sortOrderId,
                splitOffsets,
                metrics.columnSizes(),
                metrics.valueCounts(),
                metrics.nullValueCounts(),
                metrics.nanValueCounts(),
                metrics.lowerBounds(),
                metrics.upperBounds());
    }

    public static WrittenFile of(ContentFile<?> file, PartitionId partition, int sortOrderId) {
        Metrics metrics = FileMetrics.listedFor(file);
        return of(file.location(), partition, file.fileSizeInBytes(), sortOrderId, file.splitOffsets(), metrics);
    }

    public Metrics metrics() {
        return new Metrics(rows, columnSizes, valueCounts, nullCounts, nanCounts, lowerBounds, upperBounds);
    }

    public DataFile toDataFile(TableMetadata table) {
        PartitionSpec spec = table.spec(partition.spec());
        DataFiles.Builder file = DataFiles.builder(spec)
                .withPath(location)
                .withFileSizeInBytes(size)
                .withSplitOffsets(splitOffsets)
                .withSortOrder(table.sortOrdersById().get(sortOrderId))
                .withMetrics(metrics());
        return (spec.isPartitioned() ? file.withPartition(partition.tuple(spec)) : file).build();
    }
}
