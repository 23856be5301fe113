package io.dredge.rewrite.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Bounds that also hold for readers that compare values as Java objects, and not as Parquet orders them. Iceberg's
 * readers take the halves of a UUID as signed numbers, and decode text before they compare it.
 */
public final class PortableBounds {
    private static final int UUID_BYTES = 16;

    private PortableBounds() {}

    /** The same bounds, wider ones, or none if no bounds would hold for every reader. */
    public static ValueBounds of(PrimitiveType type, ValueBounds bounds) {
        byte[] lower = bounds.lower();
        byte[] upper = bounds.upper();
        if (lower == null || upper == null) {
            return bounds;
        }
        ValueBounds none = new ValueBounds(null, null, bounds.nans(), false);
        LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
        if (logical instanceof UUIDLogicalTypeAnnotation) {
            // A step away from the first halves, the second halves decide nothing.
            long from = ByteBuffer.wrap(lower).getLong() - 1;
            long to = ByteBuffer.wrap(upper).getLong() + 1;
            boolean oneSign = (from < 0) == (lower[0] < 0) && (to < 0) == (upper[0] < 0) && (from < 0) == (to < 0);
            return oneSign ? new ValueBounds(uuid(from), uuid(to), 0, false) : none;
        }
        return logical instanceof StringLogicalTypeAnnotation && !(isUtf8(lower) && isUtf8(upper)) ? none : bounds;
    }

    /**
     * For a file that must have bounds even where none hold for every reader. Engines rank NaN above every number, and
     * Parquet's readers drop a bound that is NaN, so infinity stands for it.
     */
    public static ValueBounds whereRequired(PrimitiveType type, ValueBounds bounds) {
        if (bounds.nans() == 0) {
            return bounds;
        }
        byte[] infinity = switch (type.getPrimitiveTypeName()) {
            case DOUBLE -> BytesUtils.longToBytes(Double.doubleToLongBits(Double.POSITIVE_INFINITY));
            case FLOAT -> BytesUtils.intToBytes(Float.floatToIntBits(Float.POSITIVE_INFINITY));
            default -> null;
        };
        return infinity == null
                ? ValueBounds.EMPTY
                : new ValueBounds(Objects.requireNonNullElse(bounds.lower(), infinity), infinity, bounds.nans(), false);
    }

    public static boolean isUtf8(byte[] text) {
        return Arrays.equals(new String(text, UTF_8).getBytes(UTF_8), text);
    }

    private static byte[] uuid(long firstHalf) {
        return ByteBuffer.allocate(UUID_BYTES).putLong(firstHalf).array();
    }
}
