package io.dredge.iceberg.compaction;

import io.dredge.iceberg.files.OrcTimes;
import io.dredge.iceberg.files.PartitionId;
import io.dredge.iceberg.files.WrittenFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DataWriter;
import org.jspecify.annotations.Nullable;

/** Writes rows in the order they come, and starts a new file at the target size or where the partition changes. */
final class RollingRowWriter implements AutoCloseable {
    private static final int ROWS_BETWEEN_SIZE_CHECKS = 100;

    private final RewritePlan plan;
    private final int sortOrderId;
    private final Set<Integer> alreadyMoved;
    private final Function<PartitionId, DataWriter<Record>> newWriter;
    private final List<WrittenFile> files = new ArrayList<>();
    private @Nullable Open open;
    private long rows;

    private record Open(DataWriter<Record> writer, PartitionId partition) {}

    /** @param alreadyMoved as {@link OrcTimes#requireKept} takes them */
    RollingRowWriter(
            RewritePlan plan,
            int sortOrderId,
            Set<Integer> alreadyMoved,
            Function<PartitionId, DataWriter<Record>> newWriter) {
        this.plan = plan;
        this.sortOrderId = sortOrderId;
        this.alreadyMoved = alreadyMoved;
        this.newWriter = newWriter;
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
            open = new Open(newWriter.apply(partition), partition);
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
        files.add(WrittenFile.of(last.writer().toDataFile(), last.partition(), sortOrderId));
    }
}
