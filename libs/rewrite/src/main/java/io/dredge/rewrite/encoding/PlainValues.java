package io.dredge.rewrite.encoding;

import static io.dredge.rewrite.encoding.MalformedDataException.checkFormat;

import java.util.Arrays;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Values of one type, held in Parquet's plain encoding so that most work on them is a copy of bytes. Booleans take a
 * byte each. An instance either views a page's buffer ({@link #view}) or owns its own and grows ({@link #reset}).
 */
public final class PlainValues {
    /** The width of values that each start with their length. */
    public static final int VARIABLE = 0;

    private static final byte[] EMPTY = new byte[Bytes.SLACK];

    private byte[] data = new byte[Bytes.SLACK];
    private int width;
    private int start;
    private int end;
    private int count;
    private boolean viewing;
    /** Where each value of variable width starts, with its length. */
    private int[] offsets = {};

    public PlainValues(int width) {
        this.width = width;
    }

    public static int widthOf(PrimitiveType type) {
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> 1;
            case INT32, FLOAT -> Integer.BYTES;
            case INT64, DOUBLE -> Long.BYTES;
            case INT96 -> 12;
            case FIXED_LEN_BYTE_ARRAY -> type.getTypeLength();
            case BINARY -> VARIABLE;
        };
    }

    /** Views plain-encoded values where they lie, and moves the source past them. */
    public PlainValues view(int newWidth, ByteSource in, int newCount) {
        checkFormat(newCount <= in.remaining() / (newWidth == VARIABLE ? 4 : newWidth), "values are missing");
        viewing = true;
        data = in.array();
        width = newWidth;
        count = newCount;
        start = in.position();
        end = width == VARIABLE ? findOffsets(start + in.remaining()) : start + width * count;
        in.take(end - start);
        return this;
    }

    private int findOffsets(int limit) {
        int[] found = offsets = Bytes.grow(offsets, count);
        byte[] bytes = data;
        int at = start;
        for (int i = 0; i < count; i++) {
            found[i] = at;
            int length = Bytes.getInt(bytes, at);
            checkFormat(length >= 0 && length <= limit - at - 4, "a value is longer than its page");
            at += 4 + length;
        }
        found[count] = at;
        return at;
    }

    /** Empties this, to be filled with values of a width. */
    public PlainValues reset(int newWidth) {
        if (viewing) {
            data = EMPTY.clone();
            viewing = false;
        }
        width = newWidth;
        start = 0;
        end = 0;
        count = 0;
        return this;
    }

    public int width() {
        return width;
    }

    public int count() {
        return count;
    }

    public byte[] data() {
        return data;
    }

    /** The size of the plain encoding. */
    public int size() {
        return end - start;
    }

    /** Where a value's bytes start in {@link #data}, after any length. */
    public int offset(int index) {
        return width == VARIABLE ? offsets[index] + 4 : start + index * width;
    }

    public int length(int index) {
        return width == VARIABLE ? offsets[index + 1] - offsets[index] - 4 : width;
    }

    /** A value of one, four or eight bytes, sign-extended. */
    public long getLong(int index) {
        int at = start + index * width;
        return width == Long.BYTES ? Bytes.getLong(data, at) : width == 4 ? Bytes.getInt(data, at) : data[at];
    }

    public boolean equal(int index, PlainValues others, int other) {
        int length = length(index);
        return length == others.length(other)
                && Bytes.equal(data, offset(index), others.data, others.offset(other), length);
    }

    public byte[] toBytes(int index) {
        return Arrays.copyOfRange(data, offset(index), offset(index) + length(index));
    }

    public void writeTo(ByteSink out) {
        out.write(data, start, end - start);
    }

    /** Makes room for more values, whose plain encoding has this size. */
    public void reserve(int size, int more) {
        data = Bytes.grow(data, Math.addExact(end, size));
        if (width == VARIABLE) {
            offsets = Bytes.grow(offsets, count + more);
        }
    }

    /** Adds a value whose bytes the caller then writes at the returned place in {@link #data}. */
    public int extend(int length) {
        int at = width == VARIABLE ? end + 4 : end;
        data = Bytes.grow(data, Math.addExact(at, length));
        if (width == VARIABLE) {
            offsets = Bytes.grow(offsets, count);
            Bytes.putInt(data, end, length);
            offsets[count] = end;
            offsets[count + 1] = at + length;
        }
        end = at + length;
        count++;
        return at;
    }

    /** Like {@link #extend}, for many values of a fixed width. */
    public int extendFixed(int more) {
        int at = end;
        end = Math.addExact(at, Math.multiplyExact(more, width));
        data = Bytes.grow(data, end);
        count += more;
        return at;
    }

    /** Adds a value of a fixed width of up to eight bytes. */
    public void addLong(long value) {
        int at = extend(width);
        Bytes.putLong(data, at, value);
    }

    public void add(byte[] bytes, int offset, int length) {
        int at = extend(length);
        System.arraycopy(bytes, offset, data, at, length);
    }

    public void add(PlainValues from, int index) {
        int length = from.length(index);
        int at = extend(length);
        Bytes.copyForward(from.data, from.offset(index), data, at, length);
    }

    public void addRange(PlainValues from, int first, int last) {
        if (first == last) {
            return;
        }
        int source = width == VARIABLE ? from.offsets[first] : from.offset(first);
        int length = (width == VARIABLE ? from.offsets[last] : from.offset(last)) - source;
        data = Bytes.grow(data, Math.addExact(end, length));
        System.arraycopy(from.data, source, data, end, length);
        if (width == VARIABLE) {
            int[] mine = offsets = Bytes.grow(offsets, count + last - first);
            int shift = end - source;
            for (int i = first, to = count; i <= last; i++, to++) {
                mine[to] = from.offsets[i] + shift;
            }
        }
        end += length;
        count += last - first;
    }

    /** Adds the values at {@code picks[first]} up to {@code picks[last]}. */
    public void addPicked(PlainValues from, int[] picks, int first, int last) {
        if (width == VARIABLE) {
            addPickedBinaries(from, picks, first, last);
            return;
        }
        int at = extendFixed(last - first);
        byte[] out = data;
        byte[] in = from.data;
        int base = from.start;
        int step = width;
        if (step > Long.BYTES) {
            for (int i = first; i < last; i++, at += step) {
                Bytes.copyForward(in, base + picks[i] * step, out, at, step);
            }
        } else {
            for (int i = first; i < last; i++, at += step) {
                Bytes.putLong(out, at, Bytes.getLong(in, base + picks[i] * step));
            }
        }
    }

    /** The places are found first, in a loop whose cache misses overlap. Each value is then copied with its length. */
    private void addPickedBinaries(PlainValues from, int[] picks, int first, int last) {
        int[] mine = offsets = Bytes.grow(offsets, count + last - first);
        int[] theirs = from.offsets;
        int shift = count - first;
        long at = end;
        for (int i = first; i < last; i++) {
            mine[i + shift] = (int) at;
            at += theirs[picks[i] + 1] - theirs[picks[i]];
        }
        end = Math.toIntExact(at);
        count += last - first;
        mine[count] = end;
        byte[] out = data = Bytes.grow(data, end);
        for (int i = first; i < last; i++) {
            Bytes.copyForward(from.data, theirs[picks[i]], out, mine[i + shift], mine[i + shift + 1] - mine[i + shift]);
        }
    }
}
