package io.dredge.rewrite.sort;

import io.dredge.rewrite.column.ChunkDictionary;
import io.dredge.rewrite.column.ColumnBatch;
import io.dredge.rewrite.column.DictionaryBuilder;
import io.dredge.rewrite.column.Levels;
import io.dredge.rewrite.encoding.ByteSink;
import io.dredge.rewrite.encoding.ByteSource;
import io.dredge.rewrite.encoding.Bytes;
import io.dredge.rewrite.encoding.PlainValues;
import io.dredge.rewrite.encoding.RleBitPackingHybrid;
import io.dredge.rewrite.resources.TaskGroup;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * How one leaf lies in the spill: as blocks of whole rows. While its distinct values are few, all runs share one
 * dictionary, and only ids are moved.
 */
final class SpilledColumn {
    /** The values that are added to the dictionary between two looks at its size. */
    private static final int STEP = 256;

    /** Longer values, on average, would overfill the dictionary within one step. */
    private static final int LONGEST_ENTRY = 16 << 10;

    private final ColumnDescriptor column;
    private final SpillStore spill;
    private final int width;
    private final ChunkDictionary dictionary;
    private final LongAdder size = new LongAdder();
    private final LongAccumulator largestBlock = new LongAccumulator(Math::max, 0);
    private @Nullable DictionaryBuilder open;

    SpilledColumn(ColumnDescriptor column, SpillStore spill, int dictionarySize) {
        this.column = column;
        this.spill = spill;
        this.width = PlainValues.widthOf(column.getPrimitiveType());
        DictionaryBuilder builder = new DictionaryBuilder(width, dictionarySize);
        this.dictionary = new ChunkDictionary(builder.values(), false);
        PrimitiveTypeName type = column.getPrimitiveType().getPrimitiveTypeName();
        // The output has no dictionary for these two types.
        boolean plain = type == PrimitiveTypeName.BOOLEAN || type == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
        this.open = plain || dictionarySize == 0 ? null : builder;
    }

    ColumnDescriptor column() {
        return column;
    }

    /** The bytes of all blocks so far, before compression. */
    long size() {
        return size.sum();
    }

    long largestBlock() {
        return largestBlock.get();
    }

    /** Once all runs are written: the dictionary, if every block refers to it. */
    synchronized @Nullable ChunkDictionary commonDictionary() {
        return open == null ? null : dictionary;
    }

    /** Spills a run's rows in an order, and adds each row's decoded bytes to {@code sizes}. Spoils the batch. */
    SpillBlockSequence write(ColumnBatch run, int[] order, int blockSize, int[] sizes) {
        RowPicker picker = new RowPicker(column);
        picker.index(run);
        picker.addSizes(sizes);
        int idWidth = translate(run);
        boolean asIds = idWidth > 0;
        boolean uniform = !run.isRepeated() && (asIds || width != PlainValues.VARIABLE);
        int uniformRows =
                Math.max(1, blockSize / ((asIds ? Integer.BYTES : Math.max(1, width)) + (run.isDense() ? 0 : 4)));
        SpillBlockSequence.Writer sequence = new SpillBlockSequence.Writer(spill);
        ByteSink block = new ByteSink();
        for (int from = 0, to; from < run.rows; from = to) {
            TaskGroup.checkInterrupt();
            to = uniform ? Math.min(run.rows, from + uniformRows) : endOfBlock(picker, order, from, blockSize, asIds);
            encode(picker.pick(order, from, to, asIds), idWidth, block);
            size.add(block.size());
            largestBlock.accumulate(block.size());
            sequence.add(block);
        }
        return sequence.finish();
    }

    /** A row that is larger than a block gets one of its own, which a reader holds only for a moment. */
    private static int endOfBlock(RowPicker picker, int[] order, int from, int blockSize, boolean asIds) {
        long taken = picker.size(order[from], asIds);
        int to = from + 1;
        for (; to < order.length; to++) {
            taken += picker.size(order[to], asIds);
            if (taken > blockSize) {
                break;
            }
        }
        return to;
    }

    /** Makes the batch refer to the shared dictionary and returns the ids' width in bits, or zero if that is full. */
    private synchronized int translate(ColumnBatch run) {
        DictionaryBuilder builder = open;
        if (builder == null
                || run.pool().size() > (long) LONGEST_ENTRY * run.pool().count()) {
            open = null;
            return 0;
        }
        int[] ids = new int[run.valueCount + Bytes.SLACK];
        for (int from = 0; from < run.valueCount && builder.room() >= 0; from += STEP) {
            builder.encode(run, from, Math.min(run.valueCount, from + STEP), ids, from, false);
        }
        builder.forgetSource();
        if (builder.room() < 0) {
            open = null;
            return 0;
        }
        run.ids = ids;
        run.dictionary = dictionary;
        return Math.max(1, RleBitPackingHybrid.widthOf(builder.values().count()));
    }

    private static void encode(ColumnBatch rows, int idWidth, ByteSink block) {
        block.resize(0);
        block.writeInt(rows.entries);
        block.write(idWidth);
        Levels.write(rows, block);
        if (idWidth > 0) {
            RleBitPackingHybrid.encode(rows.ids, rows.valueCount, idWidth, block);
        } else {
            rows.values.writeTo(block);
        }
    }

    /** The batch's values stay in the block's memory. */
    void decode(ByteSource block, ColumnBatch into) {
        into.entries = block.readInt();
        int idWidth = block.readByte();
        Levels.read(block, into);
        if (idWidth > 0) {
            into.dictionary = dictionary;
            into.ids = Bytes.grow(into.ids, into.valueCount);
            RleBitPackingHybrid.decode(block, idWidth, into.ids, into.valueCount);
        } else {
            into.dictionary = null;
            into.values.view(width, block, into.valueCount);
        }
    }
}
