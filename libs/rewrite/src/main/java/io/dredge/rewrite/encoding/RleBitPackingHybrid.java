package io.dredge.rewrite.encoding;

import static io.dredge.rewrite.encoding.MalformedDataException.checkFormat;

import java.util.Arrays;

/** Parquet's mix of run lengths and bit packing, used for levels and dictionary ids. All arrays must have slack. */
public final class RleBitPackingHybrid {
    /** The most groups of eight that a one-byte header can announce. */
    private static final int MAX_GROUPS = 63;

    private RleBitPackingHybrid() {}

    public static int widthOf(int max) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(max);
    }

    public static void decode(ByteSource in, int width, int[] out, int count) {
        checkFormat(width <= Integer.SIZE, "a bit width is over 32");
        int done = 0;
        while (done < count) {
            long header = in.readVarint();
            checkFormat(header >>> Integer.SIZE == 0, "a run is too long");
            boolean packed = (header & 1) == 1;
            int length = (int) Math.min((header >>> 1) * (packed ? 8 : 1), count - done);
            if (packed) {
                // Writers may cut the last run's padding, so only the bytes in use need be there.
                unpack(in.array(), in.take(((long) length * width + 7) >>> 3), width, out, done, done + length);
            } else {
                int bytes = (width + 7) >>> 3;
                Arrays.fill(out, done, done + length, (int) Bytes.word(in.array(), in.take(bytes), bytes));
            }
            done += length;
        }
    }

    /** Whether the data starts with a run of {@code count} times a value below 256. Does not move the source. */
    public static boolean isRunOf(ByteSource in, int value, int count) {
        ByteSource ahead = new ByteSource(in.array(), in.position(), in.position() + in.remaining());
        long header = ahead.readVarint();
        return (header & 1) == 0 && header >>> 1 >= count && ahead.readByte() == value;
    }

    private static void unpack(byte[] in, int start, int width, int[] out, int from, int to) {
        int mask = (int) ((1L << width) - 1);
        int at = start;
        if (width <= 8) {
            for (int i = from; i < to; i += 8, at += width) {
                long word = Bytes.getLong(in, at);
                unpackFour(word, width, mask, out, i);
                unpackFour(word >>> (4 * width), width, mask, out, i + 4);
            }
        } else if (width <= 16) {
            for (int i = from; i < to; i += 8, at += width) {
                unpackFour(Bytes.getLong(in, at), width, mask, out, i);
                unpackFour(Bytes.getLong(in, at + (width >> 1)) >>> ((width & 1) << 2), width, mask, out, i + 4);
            }
        } else {
            long bit = 0;
            for (int i = from; i < to; i++, bit += width) {
                out[i] = (int) (Bytes.getLong(in, at + (int) (bit >>> 3)) >>> (bit & 7)) & mask;
            }
        }
    }

    private static void unpackFour(long word, int width, int mask, int[] out, int at) {
        out[at + 3] = (int) (word >>> (3 * width)) & mask;
        out[at + 2] = (int) (word >>> (2 * width)) & mask;
        out[at + 1] = (int) (word >>> width) & mask;
        out[at] = (int) word & mask;
    }

    /** Encodes values of a width of at least one bit. Overwrites the slack after them. */
    public static void encode(int[] values, int count, int width, ByteSink out) {
        Arrays.fill(values, count, count + 8, 0);
        // A shorter run would cost more in headers than it saves.
        int leastGroups = Math.max(1, 4 / width);
        int packedFrom = 0;
        for (int at = findRun(values, 0, count, leastGroups);
                at < count;
                at = findRun(values, at, count, leastGroups)) {
            int value = values[at];
            int end = at + 8 * leastGroups;
            while (end < count && values[end] == value) {
                end++;
            }
            writePacked(values, packedFrom, at, width, out);
            writeRun(value, end - at, width, out);
            at = end;
            packedFrom = end;
        }
        writePacked(values, packedFrom, count, width, out);
    }

    /** The first of so many groups of eight in a row that hold one value, or {@code to}. */
    private static int findRun(int[] values, int from, int to, int groups) {
        int streak = 0;
        for (int at = from; at <= to - 8; at += 8) {
            int value = values[at];
            int differing = (values[at + 7] ^ value) | (values[at + 4] ^ value) | (values[at + 2] ^ value);
            if (groups == 1 && differing != 0) {
                continue;
            }
            // Narrow values often agree by chance, so for them nothing branches until the whole run is found.
            differing |= (values[at + 6] ^ value) | (values[at + 5] ^ value);
            differing |= (values[at + 3] ^ value) | (values[at + 1] ^ value);
            int continues = ((values[at - 8 * streak] ^ value) - 1) >> 31;
            streak = ((streak & continues) + 1) & ((differing - 1) >> 31);
            if (streak == groups) {
                return at - 8 * (groups - 1);
            }
        }
        return to;
    }

    public static void writeRun(int value, int count, int width, ByteSink out) {
        out.writeVarint(count << 1);
        out.writeWord(value, (width + 7) >>> 3);
    }

    private static void writePacked(int[] values, int from, int to, int width, ByteSink out) {
        for (int start = from; start < to; start += 8 * MAX_GROUPS) {
            int groups = Math.min(MAX_GROUPS, (to - start + 7) >>> 3);
            int at = out.extend(1 + groups * width);
            out.array()[at] = (byte) (groups << 1 | 1);
            pack(values, start, start + 8 * groups, width, out.array(), at + 1);
        }
    }

    private static void pack(int[] values, int from, int to, int width, byte[] out, int start) {
        int at = start;
        if (width <= 8) {
            for (int i = from; i < to; i += 8, at += width) {
                Bytes.putLong(out, at, packFour(values, i, width) | packFour(values, i + 4, width) << (4 * width));
            }
        } else if (width <= 16) {
            for (int i = from; i < to; i += 8, at += width) {
                long low = packFour(values, i, width);
                long high = packFour(values, i + 4, width);
                Bytes.putLong(out, at, low);
                // With an odd width the two halves share a byte.
                Bytes.putLong(out, at + (width >> 1), (width & 1) == 0 ? high : high << 4 | low >>> (4 * width - 4));
            }
        } else {
            long pending = 0;
            int bits = 0;
            for (int i = from; i < to; i++) {
                pending |= (long) values[i] << bits;
                bits += width;
                Bytes.putLong(out, at, pending);
                at += bits >>> 3;
                pending >>>= bits & ~7;
                bits &= 7;
            }
        }
    }

    private static long packFour(int[] values, int at, int width) {
        return (long) values[at + 3] << (3 * width)
                | (long) values[at + 2] << (2 * width)
                | (long) values[at + 1] << width
                | values[at];
    }
}
