package io.dredge.rewrite.schema;

import io.dredge.core.error.DredgeException;
import io.dredge.rewrite.calendar.FileCalendar;
import io.dredge.rewrite.column.ValueOrder;
import io.dredge.rewrite.encoding.PlainValues;
import io.dredge.rewrite.format.ReadFailures;
import io.dredge.rewrite.model.ReaderDialect;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.function.LongFunction;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** The changes of type that table formats allow, and those between ways to store one type. */
final class Conversions {
    private Conversions() {}

    /** Null if the stored bytes need no change. */
    static @Nullable Conversion between(
            PrimitiveType from, PrimitiveType to, ReaderDialect dialect, FileCalendar calendar) {
        boolean sameStorage = from.getPrimitiveTypeName() == to.getPrimitiveTypeName()
                && PlainValues.widthOf(from) == PlainValues.widthOf(to);
        if (to.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal) {
            int digits = decimal.getScale() - scaleOf(from, to);
            return sameStorage && digits == 0 && !isUnsigned(from) ? null : toDecimal(from, to, digits);
        }
        if (from.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation) {
            throw refusal(from, to);
        }
        if (TimeConversions.applyTo(from, to)) {
            return TimeConversions.between(from, to, dialect, calendar);
        }
        if (from.getPrimitiveTypeName() == PrimitiveTypeName.INT96 && calendar.hybridInt96()) {
            throw refusal(from, to);
        }
        // Hudi on Spark takes a bare number for seconds, and elsewhere for the column's unit.
        if (dialect == ReaderDialect.HUDI && TimeConversions.isInstant(to)) {
            throw refusal(from, to);
        }
        if (dialect == ReaderDialect.ICEBERG && isUnsigned(from) && (sameStorage || isInteger(to))) {
            return Conversions::copyIfSigned;
        }
        return sameStorage ? null : widening(from, to, dialect);
    }

    static boolean widensThroughText(PrimitiveType from, PrimitiveType to, ReaderDialect dialect) {
        return dialect == ReaderDialect.HUDI
                && from.getPrimitiveTypeName() == PrimitiveTypeName.FLOAT
                && to.getPrimitiveTypeName() == PrimitiveTypeName.DOUBLE;
    }

    private static void copyIfSigned(PlainValues in, int index, PlainValues out) {
        if (in.getLong(index) < 0) {
            throw ReadFailures.unsupported(
                    "an unsigned number has its highest bit set, and Iceberg's readers disagree on it");
        }
        out.addLong(in.getLong(index));
    }

    private static Conversion widening(PrimitiveType from, PrimitiveType to, ReaderDialect dialect) {
        PrimitiveTypeName source = from.getPrimitiveTypeName();
        PrimitiveTypeName target = to.getPrimitiveTypeName();
        long mask = maskOf(from);
        if (source == PrimitiveTypeName.INT32 && target == PrimitiveTypeName.INT64) {
            return (in, i, out) -> out.addLong(in.getLong(i) & mask);
        }
        boolean fitsLong = source == PrimitiveTypeName.INT32 || (isInteger(from) && !isUnsigned(from));
        if (fitsLong && target == PrimitiveTypeName.DOUBLE) {
            return (in, i, out) -> out.addLong(Double.doubleToRawLongBits((double) (in.getLong(i) & mask)));
        }
        if (fitsLong && target == PrimitiveTypeName.FLOAT) {
            return (in, i, out) -> out.addLong(Float.floatToRawIntBits((float) (in.getLong(i) & mask)));
        }
        if (widensThroughText(from, to, dialect)) {
            return (in, i, out) -> out.addLong(Double.doubleToRawLongBits(
                    Double.parseDouble(Float.toString(Float.intBitsToFloat((int) in.getLong(i))))));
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
        LongFunction<BigInteger> integers = ValueOrder.integerReader(from);
        return (in, i, out) -> {
            BigInteger stored = fromInteger
                    ? integers.apply(in.getLong(i))
                    : ValueOrder.unscaled(in.data(), in.offset(i), in.length(i));
            BigInteger value = stored.multiply(factor);
            if (toInteger) {
                out.addLong(out.width() == Integer.BYTES ? value.intValueExact() : value.longValueExact());
            } else {
                addSignExtended(value, out);
            }
        };
    }

    private static void addSignExtended(BigInteger value, PlainValues out) {
        byte[] bytes = value.toByteArray();
        int padding = out.width() == PlainValues.VARIABLE ? 0 : out.width() - bytes.length;
        if (padding < 0) {
            throw new ArithmeticException();
        }
        int at = out.extend(padding + bytes.length);
        Arrays.fill(out.data(), at, at + padding, (byte) (bytes[0] >> 7));
        System.arraycopy(bytes, 0, out.data(), at + padding, bytes.length);
    }

    private static boolean isUnsigned(PrimitiveType type) {
        return ValueOrder.of(type) == ValueOrder.UNSIGNED;
    }

    private static boolean isInteger(PrimitiveType type) {
        PrimitiveTypeName name = type.getPrimitiveTypeName();
        return name == PrimitiveTypeName.INT32 || name == PrimitiveTypeName.INT64;
    }

    /** Undoes the sign extension of an unsigned 32-bit value. */
    private static long maskOf(PrimitiveType type) {
        return isUnsigned(type) && PlainValues.widthOf(type) == Integer.BYTES ? 0xffffffffL : -1;
    }

    static DredgeException refusal(PrimitiveType from, PrimitiveType to) {
        return ReadFailures.unsupported("'" + from + "' cannot be read as '" + to + "'");
    }
}
