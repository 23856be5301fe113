package io.dredge.rewrite.schema;

import io.dredge.core.error.DredgeException;
import io.dredge.rewrite.column.Order;
import io.dredge.rewrite.encoding.Bytes;
import io.dredge.rewrite.encoding.Values;
import io.dredge.rewrite.format.Faults;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** The changes of type that table formats allow, and those between ways to store one type. */
final class Conversions {
    private static final long NANOS_PER_DAY = 86_400_000_000_000L;
    private static final int JULIAN_DAY_OF_1970 = 2_440_588;

    private Conversions() {}

    /** Null if the stored bytes need no change. */
    static @Nullable Conversion between(PrimitiveType from, PrimitiveType to) {
        boolean sameStorage =
                from.getPrimitiveTypeName() == to.getPrimitiveTypeName() && Values.widthOf(from) == Values.widthOf(to);
        if (to.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal) {
            int digits = decimal.getScale() - scaleOf(from, to);
            return sameStorage && digits == 0 ? null : toDecimal(from, to, digits);
        }
        if (from.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation) {
            throw refusal(from, to);
        }
        long fromUnit = nanosPerUnit(from);
        long toUnit = nanosPerUnit(to);
        if (toUnit > 0 && from.getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
            return (in, i, out) -> out.addLong(fromInt96(in.data(), in.offset(i), toUnit));
        }
        if (fromUnit > 0 && toUnit > 0 && fromUnit != toUnit) {
            if (fromUnit < toUnit || to.getPrimitiveTypeName() != PrimitiveTypeName.INT64) {
                throw refusal(from, to);
            }
            return (in, i, out) -> out.addLong(Math.multiplyExact(in.getLong(i), fromUnit / toUnit));
        }
        return sameStorage ? null : widening(from, to);
    }

    private static Conversion widening(PrimitiveType from, PrimitiveType to) {
        PrimitiveTypeName source = from.getPrimitiveTypeName();
        PrimitiveTypeName target = to.getPrimitiveTypeName();
        long mask = maskOf(from);
        if (source == PrimitiveTypeName.INT32 && target == PrimitiveTypeName.INT64) {
            return (in, i, out) -> out.addLong(in.getLong(i) & mask);
        }
        if (isInteger(from) && target == PrimitiveTypeName.DOUBLE) {
            return (in, i, out) -> out.addLong(Double.doubleToRawLongBits((double) (in.getLong(i) & mask)));
        }
        if (isInteger(from) && target == PrimitiveTypeName.FLOAT) {
            return (in, i, out) -> out.addLong(Float.floatToRawIntBits((float) (in.getLong(i) & mask)));
        }
        if (source == PrimitiveTypeName.FLOAT && target == PrimitiveTypeName.DOUBLE) {
            return (in, i, out) -> out.addLong(Double.doubleToRawLongBits(Float.intBitsToFloat((int) in.getLong(i))));
        }
        if (source == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY && target == PrimitiveTypeName.BINARY) {
            return (in, i, out) -> out.add(in, i);
        }
        throw refusal(from, to);
    }

    private static int scaleOf(PrimitiveType from, PrimitiveType to) {
        if (from.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal) {
            return decimal.getScale();
        }
        if (!isInteger(from)) {
            throw refusal(from, to);
        }
        return 0;
    }

    private static Conversion toDecimal(PrimitiveType from, PrimitiveType to, int digits) {
        if (digits < 0) {
            throw refusal(from, to);
        }
        BigInteger factor = BigInteger.TEN.pow(digits);
        boolean fromInteger = isInteger(from);
        boolean toInteger = isInteger(to);
        long mask = maskOf(from);
        return (in, i, out) -> {
            BigInteger stored = fromInteger
                    ? BigInteger.valueOf(in.getLong(i) & mask)
                    : Order.unscaled(in.data(), in.offset(i), in.length(i));
            BigInteger value = stored.multiply(factor);
            if (toInteger) {
                out.addLong(out.width() == Integer.BYTES ? value.intValueExact() : value.longValueExact());
            } else {
                addSignExtended(value, out);
            }
        };
    }

    private static void addSignExtended(BigInteger value, Values out) {
        byte[] bytes = value.toByteArray();
        int padding = out.width() == Values.VARIABLE ? 0 : out.width() - bytes.length;
        if (padding < 0) {
            throw new ArithmeticException();
        }
        int at = out.extend(padding + bytes.length);
        Arrays.fill(out.data(), at, at + padding, (byte) (bytes[0] >> 7));
        System.arraycopy(bytes, 0, out.data(), at + padding, bytes.length);
    }

    /** Days and the time of day are scaled apart, as nanoseconds since 1970 overflow after the year 2262. */
    private static long fromInt96(byte[] bytes, int at, long unit) {
        long days = (long) Bytes.getInt(bytes, at + Long.BYTES) - JULIAN_DAY_OF_1970;
        return Math.addExact(
                Math.multiplyExact(days, NANOS_PER_DAY / unit), Math.floorDiv(Bytes.getLong(bytes, at), unit));
    }

    /** Zero for what is no date or time. */
    private static long nanosPerUnit(PrimitiveType type) {
        LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
        if (logical instanceof TimestampLogicalTypeAnnotation timestamp) {
            return nanosPer(timestamp.getUnit());
        }
        if (logical instanceof TimeLogicalTypeAnnotation time) {
            return nanosPer(time.getUnit());
        }
        return logical instanceof DateLogicalTypeAnnotation ? NANOS_PER_DAY : 0;
    }

    private static long nanosPer(LogicalTypeAnnotation.TimeUnit unit) {
        return switch (unit) {
            case MILLIS -> 1_000_000;
            case MICROS -> 1_000;
            case NANOS -> 1;
        };
    }

    private static boolean isInteger(PrimitiveType type) {
        PrimitiveTypeName name = type.getPrimitiveTypeName();
        return name == PrimitiveTypeName.INT32 || name == PrimitiveTypeName.INT64;
    }

    /** Undoes the sign extension of an unsigned 32-bit value. */
    private static long maskOf(PrimitiveType type) {
        return Order.of(type) == Order.UNSIGNED && Values.widthOf(type) == Integer.BYTES ? 0xffffffffL : -1;
    }

    private static DredgeException refusal(PrimitiveType from, PrimitiveType to) {
        return Faults.unsupported("'" + from + "' cannot be read as '" + to + "'");
    }
}
