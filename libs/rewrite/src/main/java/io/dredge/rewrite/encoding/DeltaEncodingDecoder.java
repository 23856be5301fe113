package io.dredge.rewrite.encoding;

import static io.dredge.rewrite.encoding.MalformedDataException.checkFormat;

/** Decodes Parquet's three delta encodings. */
final class DeltaEncodingDecoder {
    private DeltaEncodingDecoder() {}

    /** Wrapping 64-bit arithmetic gives the right low half for 32-bit values too. */
    static void decodeNumbers(ByteSource in, int count, PlainValues out) {
        long blockSize = in.readVarint();
        long miniBlocks = in.readVarint();
        checkFormat(in.readVarint() == count, "a delta page's count does not match its levels");
        checkFormat(
                miniBlocks > 0 && blockSize > 0 && blockSize <= 1 << 30 && miniBlocks <= blockSize,
                "a delta block has an impossible size");
        int perMiniBlock = (int) (blockSize / miniBlocks);
        checkFormat(perMiniBlock % 8 == 0, "a delta block has an impossible size");
        long value = in.readZigZag();
        if (count > 0) {
            out.addLong(value);
        }
        while (out.count() < count) {
            long smallest = in.readZigZag();
            ByteSource widths = in.split(miniBlocks);
            while (widths.remaining() > 0 && out.count() < count) {
                int width = widths.readByte();
                checkFormat(width <= Long.SIZE, "a bit width is over 64");
                long bit = 8L * in.take((long) perMiniBlock / 8 * width);
                for (int i = Math.min(perMiniBlock, count - out.count()); i > 0; i--, bit += width) {
                    value += smallest + bits(in.array(), bit, width);
                    out.addLong(value);
                }
            }
        }
    }

    private static long bits(byte[] bytes, long bit, int width) {
        int at = (int) (bit >>> 3);
        int shift = (int) (bit & 7);
        long word = Bytes.getLong(bytes, at) >>> shift;
        if (width + shift > Long.SIZE) {
            word |= (long) bytes[at + Long.BYTES] << (Long.SIZE - shift);
        }
        return width == Long.SIZE ? word : word & ((1L << width) - 1);
    }

    static void decodeWithLengths(ByteSource in, int count, PlainValues out) {
        PlainValues lengths = lengths(in, count);
        for (int i = 0; i < count; i++) {
            int length = (int) lengths.getLong(i);
            out.add(in.array(), in.take(length), length);
        }
    }

    static void decodeWithPrefixes(ByteSource in, int count, PlainValues out) {
        PlainValues prefixes = lengths(in, count);
        PlainValues suffixes = lengths(in, count);
        int previous = 0;
        int length = 0;
        for (int i = 0; i < count; i++) {
            int prefix = (int) prefixes.getLong(i);
            int suffix = (int) suffixes.getLong(i);
            int source = in.take(suffix);
            checkFormat(prefix >= 0 && prefix <= length, "a value shares more than the one before it has");
            length = prefix + suffix;
            checkFormat(out.width() == PlainValues.VARIABLE || out.width() == length, "a value has the wrong length");
            AllocationLimits.checkPageSize((long) out.size() + length);
            int at = out.extend(length);
            System.arraycopy(out.data(), previous, out.data(), at, prefix);
            System.arraycopy(in.array(), source, out.data(), at + prefix, suffix);
            previous = at;
        }
    }

    private static PlainValues lengths(ByteSource in, int count) {
        PlainValues lengths = new PlainValues(Integer.BYTES);
        decodeNumbers(in, count, lengths);
        return lengths;
    }
}
