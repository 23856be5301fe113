package io.dredge.core.erasure;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** A bit for each key's hash. It turns away nearly every other value without making a string of it. */
final class Prefilter {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle HALF_WORDS =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long MIX = 0x9E3779B97F4A7C15L;
    /** Setting this bit in every byte gives an ASCII letter the same hash in both cases. */
    private static final long CASE_BITS = 0x2020202020202020L;

    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int BITS_PER_KEY = 128;

    private final long[] bits;
    private final int shift;

    Prefilter(int keys) {
        long wanted = Math.min(1L << 28, Math.max(1L << 15, (long) keys * BITS_PER_KEY));
        shift = Long.numberOfLeadingZeros(wanted - 1);
        bits = new long[1 << (Long.SIZE - shift - 6)];
    }

    void add(long hash) {
        long bit = (hash * MIX) >>> shift;
        bits[(int) (bit >>> 6)] |= 1L << bit;
    }

    boolean mayHold(long hash) {
        long bit = (hash * MIX) >>> shift;
        return (bits[(int) (bit >>> 6)] & (1L << bit)) != 0;
    }

    /**
     * The first four bytes without their case. It is negative if normalising could change them: the text is shorter,
     * or they are not all ASCII, or the last may be a trailing space.
     */
    static int opening(byte[] text, int start, int end) {
        return end - start < Integer.BYTES || text[start + Integer.BYTES - 1] <= ' '
                ? -1
                : openingOf((int) HALF_WORDS.get(text, start));
    }

    private static int openingOf(int bytes) {
        return (bytes & (int) HIGH_BITS) == 0 ? bytes | (int) CASE_BITS : -1;
    }

    /** A hash that ignores ASCII case. It is negative if the text is not all ASCII. */
    static long hash(byte[] text, int start, int end) {
        long hash = (long) end - start;
        long seen = 0;
        if (end - start >= Long.BYTES) {
            for (int at = start; at < end; at += Long.BYTES) {
                long word = (long) WORDS.get(text, Math.min(at, end - Long.BYTES));
                seen |= word;
                hash = Long.rotateLeft((hash ^ (word | CASE_BITS)) * MIX, 29);
            }
        } else {
            for (int at = start; at < end; at++) {
                seen |= text[at];
                hash = (hash << Byte.SIZE) | ((text[at] | 0x20) & 0xFF);
            }
        }
        return (seen & HIGH_BITS) == 0 ? hash & Long.MAX_VALUE : hash | Long.MIN_VALUE;
    }
}
