package io.dredge.rewrite.encoding;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Unaligned access to numbers in byte arrays. */
public final class Bytes {
    /** Spare bytes at the end of every working buffer, so that hot loops may read and write whole words. */
    public static final int SLACK = 64;

    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Bytes() {}

    public static int getInt(byte[] bytes, int at) {
        return (int) INT.get(bytes, at);
    }

    public static long getLong(byte[] bytes, int at) {
        return (long) LONG.get(bytes, at);
    }

    public static void putInt(byte[] bytes, int at, int value) {
        INT.set(bytes, at, value);
    }

    public static void putLong(byte[] bytes, int at, long value) {
        LONG.set(bytes, at, value);
    }

    /** Up to eight bytes, little-endian and zero-extended. The array must have slack. */
    public static long word(byte[] bytes, int at, int length) {
        long word = getLong(bytes, at);
        return length >= Long.BYTES ? word : word & ((1L << (length << 3)) - 1);
    }

    /** The first eight bytes as a number whose signed order is their unsigned order. The array must have slack. */
    public static long prefix(byte[] bytes, int at, int length) {
        return Long.reverseBytes(word(bytes, at, length)) ^ Long.MIN_VALUE;
    }

    /** Quicker than {@link Arrays#equals} for a few words. Both arrays must have slack. */
    public static boolean equal(byte[] a, int aFrom, byte[] b, int bFrom, int length) {
        long differing = 0;
        int at = 0;
        for (; at + Long.BYTES <= length; at += Long.BYTES) {
            differing |= getLong(a, aFrom + at) ^ getLong(b, bFrom + at);
        }
        return (differing | (word(a, aFrom + at, length - at) ^ word(b, bFrom + at, length - at))) == 0;
    }

    /** Copies a few bytes quickly, and overwrites up to sixteen after them. Both arrays must have slack. */
    public static void copyForward(byte[] from, int offset, byte[] to, int at, int length) {
        if (length <= 2 * Long.BYTES) {
            putLong(to, at, getLong(from, offset));
            putLong(to, at + Long.BYTES, getLong(from, offset + Long.BYTES));
        } else {
            System.arraycopy(from, offset, to, at, length);
        }
    }

    /** The array itself if it has room for {@code size} elements and slack, or else a longer copy. */
    public static int[] grow(int[] array, int size) {
        return size + SLACK <= array.length ? array : Arrays.copyOf(array, capacity(array.length, size));
    }

    public static byte[] grow(byte[] array, int size) {
        return size <= array.length - SLACK ? array : Arrays.copyOf(array, capacity(array.length, size));
    }

    private static int capacity(int current, int size) {
        return Math.max(Math.addExact(size, SLACK), current + (current >> 1));
    }
}
