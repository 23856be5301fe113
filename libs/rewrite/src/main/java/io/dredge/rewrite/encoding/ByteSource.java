package io.dredge.rewrite.encoding;

import static io.dredge.rewrite.encoding.MalformedDataException.checkFormat;

/** A position in part of an array, which refuses to move past that part's end. */
public class ByteSource {
    private final byte[] array;
    private final int end;
    private int position;

    public ByteSource(byte[] array, int from, int to) {
        this.array = array;
        this.position = from;
        this.end = to;
    }

    public final byte[] array() {
        return array;
    }

    public final int position() {
        return position;
    }

    public final int remaining() {
        return end - position;
    }

    /** Moves past some bytes, and returns where they start. */
    public final int take(long length) {
        checkFormat(length >= 0 && length <= end - position, "a length points past the end of its data");
        int start = position;
        position += (int) length;
        return start;
    }

    /** Moves past some bytes, and returns a source for them alone. */
    public final ByteSource split(long length) {
        int start = take(length);
        return new ByteSource(array, start, position);
    }

    public final int readByte() {
        checkFormat(position < end, "data ends early");
        return array[position++] & 0xff;
    }

    public final int readInt() {
        return Bytes.getInt(array, take(Integer.BYTES));
    }

    public final long readVarint() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = readByte();
            value |= (long) (next & 0x7f) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw new MalformedDataException("a number is too long");
    }

    public final long readZigZag() {
        long value = readVarint();
        return (value >>> 1) ^ -(value & 1);
    }
}
