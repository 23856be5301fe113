package io.dredge.rewrite.column;

import static io.dredge.rewrite.encoding.MalformedDataException.checkFormat;

import io.dredge.rewrite.encoding.ByteSink;
import io.dredge.rewrite.encoding.ByteSource;
import io.dredge.rewrite.encoding.Bytes;
import io.dredge.rewrite.encoding.RleBitPackingHybrid;
import org.apache.parquet.format.Encoding;

/** Reads and writes a batch's repetition and definition levels. */
public final class Levels {
    private Levels() {}

    /** Writes them as a version 1 page has them: each kind that the leaf needs, after its length. */
    public static void write(ColumnBatch batch, ByteSink out) {
        if (batch.isRepeated()) {
            int start = out.extend(Integer.BYTES);
            RleBitPackingHybrid.encode(
                    batch.repetitions, batch.entries, RleBitPackingHybrid.widthOf(batch.maxRepetition), out);
            close(out, start);
        }
        if (batch.maxDefinition > 0) {
            int start = out.extend(Integer.BYTES);
            int width = RleBitPackingHybrid.widthOf(batch.maxDefinition);
            if (batch.isDense()) {
                RleBitPackingHybrid.writeRun(batch.maxDefinition, batch.entries, width, out);
            } else {
                RleBitPackingHybrid.encode(batch.definitions, batch.entries, width, out);
            }
            close(out, start);
        }
    }

    private static void close(ByteSink out, int start) {
        Bytes.putInt(out.array(), start, out.size() - start - Integer.BYTES);
    }

    /** Reads what {@link #write} wrote, for a batch whose number of entries is set. */
    public static void read(ByteSource in, ColumnBatch batch) {
        readRepetitions(section(in, Encoding.RLE, batch.maxRepetition, batch.entries), Encoding.RLE, batch);
        readDefinitions(section(in, Encoding.RLE, batch.maxDefinition, batch.entries), Encoding.RLE, batch);
    }

    /** Splits one kind of level off a version 1 page. */
    static ByteSource section(ByteSource in, Encoding encoding, int max, int entries) {
        if (max == 0) {
            return in;
        }
        if (encoding == Encoding.BIT_PACKED) {
            return in.split(((long) entries * RleBitPackingHybrid.widthOf(max) + 7) >>> 3);
        }
        checkFormat(encoding == Encoding.RLE, "a page's levels have an impossible encoding");
        return in.split(in.readInt());
    }

    static void readRepetitions(ByteSource in, Encoding encoding, ColumnBatch batch) {
        if (batch.isRepeated()) {
            batch.repetitions = decode(in, encoding, batch.maxRepetition, batch.repetitions, batch.entries);
        }
        batch.rows = batch.rowsIn(0, batch.entries);
    }

    static void readDefinitions(ByteSource in, Encoding encoding, ColumnBatch batch) {
        int max = batch.maxDefinition;
        if (max == 0 || (encoding == Encoding.RLE && RleBitPackingHybrid.isRunOf(in, max, batch.entries))) {
            batch.valueCount = batch.entries;
        } else {
            batch.definitions = decode(in, encoding, max, batch.definitions, batch.entries);
            batch.valueCount = ColumnBatch.count(batch.definitions, 0, batch.entries, max);
        }
    }

    private static int[] decode(ByteSource in, Encoding encoding, int max, int[] buffer, int count) {
        int[] levels = Bytes.grow(buffer, count);
        int width = RleBitPackingHybrid.widthOf(max);
        if (encoding == Encoding.RLE) {
            RleBitPackingHybrid.decode(in, width, levels, count);
        } else {
            // The retired bit packing starts each byte at its highest bit.
            for (int i = 0; i < count; i++) {
                long bit = (long) i * width;
                int word = Integer.reverseBytes(Bytes.getInt(in.array(), in.position() + (int) (bit >>> 3)));
                levels[i] = word << (bit & 7) >>> (Integer.SIZE - width);
            }
        }
        checkFormat(allWithin(levels, count, max), "a level is deeper than its column");
        return levels;
    }

    public static boolean allWithin(int[] values, int count, int max) {
        int signs = 0;
        for (int i = 0; i < count; i++) {
            signs |= values[i] | (max - values[i]);
        }
        return signs >= 0;
    }
}
