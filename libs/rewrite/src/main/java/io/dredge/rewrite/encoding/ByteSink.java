package io.dredge.rewrite.encoding;

import java.io.OutputStream;
import java.util.Arrays;

/** A growing array of bytes, with slack at its end. */
public final class ByteSink extends OutputStream {
    private byte[] array = new byte[Bytes.SLACK];
    private int size;

    public byte[] array() {
        return array;
    }

    public int size() {
        return size;
    }

    public void resize(int newSize) {
        array = Bytes.grow(array, newSize);
        size = newSize;
    }

    /** Empties it, and lets go of its array if that has grown past a size. */
    public void clear(int keptSize) {
        array = array.length > keptSize ? new byte[Bytes.SLACK] : array;
        size = 0;
    }

    /** Adds room for some bytes, and returns where it starts. The array may change. */
    public int extend(int length) {
        int start = size;
        resize(Math.addExact(size, length));
        return start;
    }

    @Override
    public void write(int value) {
        int at = extend(1);
        array[at] = (byte) value;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        int at = extend(length);
        System.arraycopy(bytes, offset, array, at, length);
    }

    public void writeInt(int value) {
        int at = extend(Integer.BYTES);
        Bytes.putInt(array, at, value);
    }

    /** Writes the lowest {@code length} bytes of a word, little-endian. */
    public void writeWord(long word, int length) {
        int at = extend(length);
        Bytes.putLong(array, at, word);
    }

    public void writeVarint(int value) {
        int rest = value;
        for (; rest >= 0x80; rest >>>= 7) {
            write(rest | 0x80);
        }
        write(rest);
    }

    public byte[] toBytes() {
        return Arrays.copyOf(array, size);
    }
}
