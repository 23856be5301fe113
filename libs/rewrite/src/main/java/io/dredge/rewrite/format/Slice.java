package io.dredge.rewrite.format;

import java.util.zip.CRC32;

/** Part of an array. */
public record Slice(byte[] array, int offset, int length) {
    public static final Slice EMPTY = allocate(0);

    public static Slice of(byte[] array) {
        return new Slice(array, 0, array.length);
    }

    public static Slice allocate(int length) {
        return of(new byte[length]);
    }

    public Slice part(int from, int size) {
        return new Slice(array, offset + from, size);
    }

    public int crc() {
        CRC32 crc = new CRC32();
        crc.update(array, offset, length);
        return (int) crc.getValue();
    }
}
