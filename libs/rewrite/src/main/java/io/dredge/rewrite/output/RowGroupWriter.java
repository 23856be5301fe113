package io.dredge.rewrite.output;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.rewrite.calendar.OutputCalendar;
import io.dredge.rewrite.column.ChunkWriter;
import io.dredge.rewrite.column.EncodedChunk;
import io.dredge.rewrite.column.RowGroupResources;
import io.dredge.rewrite.model.MergeRequest;
import io.dredge.rewrite.model.OutputFile;
import io.dredge.rewrite.model.WriteOptions;
import io.dredge.rewrite.resources.LargePagePermit;
import io.dredge.rewrite.resources.MemoryArena;
import io.dredge.rewrite.resources.MemoryBudget;
import io.dredge.rewrite.resources.TaskGroup;
import io.dredge.storage.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * Encodes row groups, every column on a core of its own, and writes them to files of the wanted size. One row group is
 * written while the next is encoded. It learns how the weights that callers give relate to bytes.
 */
public final class RowGroupWriter implements AutoCloseable {
    /** The part by which a row group may be too large, rather than be cut in two. */
    private static final double OVERSIZE = 0.2;

    private final Storage storage;
    private final MergeRequest request;
    private final List<ColumnDescriptor> leaves;
    private final OutputCalendar calendar;
    private final TaskGroup taskGroup;
    private final List<OutputFile> files = new ArrayList<>();
    private @Nullable FileWriter file;
    private Runnable writing = () -> {};
    private double bytesPerWeight = 1;

    /** Gives a chunk writer one leaf of a row group. */
    public interface Feeder {
        void feed(int leaf, ChunkWriter writer);
    }

    public RowGroupWriter(Storage storage, MergeRequest request, OutputCalendar calendar, TaskGroup taskGroup) {
        this.storage = storage;
        this.request = request;
        this.leaves = request.schema().getColumns();
        this.calendar = calendar;
        this.taskGroup = taskGroup;
    }

    /** The size of a row group: within its limit and the heap's, and such that a whole number of them fill a file. */
    public static long groupSize(WriteOptions options) {
        long most = Math.min(options.rowGroupSize(), MemoryBudget.TOTAL / 4);
        return Math.min(most, options.fileSize() / ((options.fileSize() - 1) / most + 1));
    }

    /** The weight that is expected to fill a row group. */
    public double groupWeight() {
        return groupSize(request.options()) / bytesPerWeight;
    }

    /** The weight of the next row group, if what remains is to be shared out evenly. */
    public double nextWeight(double remaining) {
        return remaining / Math.max(1, Math.ceil(remaining / groupWeight() - OVERSIZE));
    }

    /**
     * Returns when the row group is encoded.
     *
     * @param costs how much work each leaf is, in any unit
     * @param whileEncoding runs while it is encoded, once all earlier row groups are written
     */
    public void write(int rows, double weight, long[] costs, Feeder feeder, Runnable whileEncoding) {
        MemoryArena arena = new MemoryArena();
        List<Supplier<EncodedChunk>> chunks = new ArrayList<>(Collections.nCopies(leaves.size(), null));
        for (int leaf : schedule(costs)) {
            chunks.set(leaf, taskGroup.compute(() -> encode(leaf, rows, feeder, arena)));
        }
        writing.run();
        double expected = weight * bytesPerWeight;
        writing = taskGroup.transfer(() -> {
            fileFor(expected).writeGroup(rows, chunks);
            arena.release();
        });
        whileEncoding.run();
        long size = chunks.stream().mapToLong(chunk -> chunk.get().size()).sum();
        bytesPerWeight = size / weight;
    }

    /** Columns go in the file's order, so that writing can follow, but a heavy one must not be left for last. */
    private static List<Integer> schedule(long[] costs) {
        long heavy = Arrays.stream(costs).sum() / (3L * TaskGroup.CORES);
        return IntStream.range(0, costs.length)
                .boxed()
                .sorted(Comparator.comparingLong(leaf -> costs[leaf] > heavy ? -costs[leaf] : 0))
                .toList();
    }

    private EncodedChunk encode(int leaf, int rows, Feeder feeder, MemoryArena arena) {
        try (LargePagePermit largePages = new LargePagePermit()) {
            ChunkWriter writer = new ChunkWriter(
                    leaves.get(leaf), rows, request.options(), new RowGroupResources(arena, taskGroup, largePages));
            feeder.feed(leaf, writer);
            if (writer.rows() != rows) {
                throw new DredgeException(
                        ErrorCode.CHECK_FAILED,
                        "%s got %d rows instead of %d".formatted(leaves.get(leaf), writer.rows(), rows));
            }
            return writer.finish();
        }
    }

    private FileWriter fileFor(double bytes) {
        if (file != null && file.size() + bytes / 2 > request.options().fileSize()) {
            finishFile();
        }
        if (file == null) {
            file = new FileWriter(storage, request.outputs().apply(files.size()), request.schema(), request.options());
        }
        return file;
    }

    private void finishFile() {
        if (file != null) {
            files.add(file.finish(calendar));
            file.close();
            file = null;
        }
    }

    /** Waits until the row groups so far are written. */
    public void drain() {
        writing.run();
    }

    public List<OutputFile> finish() {
        drain();
        taskGroup.transfer(this::finishFile).run();
        return files;
    }

    /** Stops the tasks, and abandons an unfinished file. */
    @Override
    public void close() {
        taskGroup.close();
        if (file != null) {
            // Storage may refuse to clean up for a thread that is marked as interrupted.
            boolean interrupted = Thread.interrupted();
            try {
                file.close();
            } finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }
    }
}
