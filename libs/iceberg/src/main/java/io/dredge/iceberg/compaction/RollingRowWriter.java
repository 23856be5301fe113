package io.dredge.iceberg.compaction;

import io.dredge.iceberg.files.FileMetrics;
import io.dredge.iceberg.files.OrcTimes;
import io.dredge.iceberg.files.PartitionId;
import io.dredge.iceberg.files.RowFiles;
import io.dredge.iceberg.files.WrittenFile;
import io.dredge.iceberg.text.StoredText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DataWriter;
import org.jspecify.annotations.Nullable;

/** Writes rows in the order they come, and starts a new file at the target size or where the partition changes. */
final class RollingRowWriter implements AutoCloseable {
    private static final int ROWS_BETWEEN_SIZE_CHECKS = 100;

    private final RowFiles rowFiles;
    private final RewritePlan plan;
    private final Schema schema;
    private final PartitionSpec spec;
    private final int sortOrderId;
    private final Set<Integer> unbounded;
    private final Set<Integer> alreadyMoved;
    private final Function<PartitionId, String> newLocation;
    private final List<WrittenFile> files = new ArrayList<>();
    private @Nullable Open open;
    private long rows;

    private record Open(DataWriter<Record> writer, PartitionId partition) {}

    RollingRowWriter(
            RowFiles rowFiles,
            RewritePlan plan,
            Schema schema,
            PartitionSpec spec,
            int sortOrderId,
            List<StoredText> sources,
            boolean fromOrc,
            Function<PartitionId, String> newLocation) {
        this.rowFiles = rowFiles;
        this.plan = plan;
        this.schema = schema;
        this.spec = spec;
        this.sortOrderId = sortOrderId;
        unbounded = RowFiles.unbounded(plan.format(), schema, sources);
        // A file's bounds move with its times, so a filter would begin to skip rows that came from another format.
        alreadyMoved = fromOrc ? spec.identitySourceIds() : Set.of();
        this.newLocation = newLocation;
    }

    void write(Record row, PartitionId partition) {
        OrcTimes.requireKept(row, plan.format(), alreadyMoved);
        if (open != null
                && (!open.partition().equals(partition)
                        || (++rows % ROWS_BETWEEN_SIZE_CHECKS == 0
                                && open.writer().length() >= plan.targetSize()))) {
            close();
        }
        if (open == null) {
            String location = newLocation.apply(partition);
            open = new Open(
                    rowFiles.writer(location, plan.format(), schema, spec, partition.tuple(spec), unbounded),
                    partition);
        }
        open.writer().write(row);
    }

    List<WrittenFile> finish() {
        close();
        return files;
    }

    @Override
    public void close() {
        Open last = open;
        if (last == null) {
            return;
        }
        open = null;
        try {
            last.writer().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        DataFile file = last.writer().toDataFile();
        Metrics metrics = FileMetrics.listedFor(file);
        files.add(WrittenFile.of(
                file.location(), last.partition(), file.fileSizeInBytes(), sortOrderId, file.splitOffsets(), metrics));
    }
}
