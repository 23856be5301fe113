package io.dredge.rewrite.encoding;

import static io.dredge.rewrite.encoding.MalformedDataException.checkFormat;

import org.apache.parquet.format.Encoding;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Turns a page's values into the plain form, from any encoding but a dictionary's. Reuses its buffers. */
public final class ValueDecoder {
    private final PlainValues viewed = new PlainValues(PlainValues.VARIABLE);
    private final PlainValues decoded = new PlainValues(PlainValues.VARIABLE);
    private int[] bits = {};

    public PlainValues decode(PrimitiveType type, Encoding encoding, ByteSource in, int count) {
        PrimitiveTypeName name = type.getPrimitiveTypeName();
        int width = PlainValues.widthOf(type);
        if (encoding == Encoding.PLAIN && name != PrimitiveTypeName.BOOLEAN) {
            return viewed.view(width, in, count);
        }
        decoded.reset(width);
        if (count == 0) {
            return decoded;
        }
        checkFormat(suits(encoding, name), "a page's encoding does not suit its type");
        AllocationLimits.checkPageSize((long) count * width);
        switch (encoding) {
            case PLAIN -> unpackBooleans(in, count);
            case RLE -> decodeBooleanRuns(in, count);
            case DELTA_BINARY_PACKED -> DeltaEncodingDecoder.decodeNumbers(in, count, decoded);
            case DELTA_LENGTH_BYTE_ARRAY -> DeltaEncodingDecoder.decodeWithLengths(in, count, decoded);
            case DELTA_BYTE_ARRAY -> DeltaEncodingDecoder.decodeWithPrefixes(in, count, decoded);
            default -> joinStreams(in, count, width);
        }
        // No checksum covers the header, and one delta encoding passes for the start of another. Some writers pad.
        while (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY && in.remaining() > 0) {
            checkFormat(in.readByte() == 0, "a page goes on after its last value");
        }
        return decoded;
    }

    private static boolean suits(Encoding encoding, PrimitiveTypeName type) {
        return switch (encoding) {
            case PLAIN, RLE -> type == PrimitiveTypeName.BOOLEAN;
            case DELTA_BINARY_PACKED -> type == PrimitiveTypeName.INT32 || type == PrimitiveTypeName.INT64;
            case DELTA_LENGTH_BYTE_ARRAY -> type == PrimitiveTypeName.BINARY;
            case DELTA_BYTE_ARRAY -> type == PrimitiveTypeName.BINARY || type == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
            case BYTE_STREAM_SPLIT -> type != PrimitiveTypeName.BINARY && type != PrimitiveTypeName.BOOLEAN;
            default -> false;
        };
    }

    private void unpackBooleans(ByteSource in, int count) {
        int start = in.take((count + 7L) >>> 3);
        int at = decoded.extendFixed(count);
        for (int i = 0; i < count; i += 8) {
            // Each of eight copies of the byte keeps one bit, which the addition carries to its top.
            long bits = (in.array()[start + (i >>> 3)] & 0xffL) * 0x0101010101010101L & 0x8040201008040201L;
            Bytes.putLong(decoded.data(), at + i, (bits + 0x7f7f7f7f7f7f7f7fL) >>> 7 & 0x0101010101010101L);
        }
    }

    private void decodeBooleanRuns(ByteSource in, int count) {
        bits = Bytes.grow(bits, count);
        RleBitPackingHybrid.decode(in.split(in.readInt()), 1, bits, count);
        for (int i = 0; i < count; i++) {
            decoded.addLong(bits[i] & 1);
        }
    }

    private void joinStreams(ByteSource in, int count, int width) {
        checkFormat(in.remaining() == (long) count * width, "a split page's size does not match its levels");
        int start = in.take(in.remaining());
        int at = decoded.extendFixed(count);
        byte[] from = in.array();
        byte[] to = decoded.data();
        for (int stream = 0; stream < width; stream++) {
            for (int i = 0; i < count; i++) {
                to[at + i * width + stream] = from[start + stream * count + i];
            }
        }
    }
}
