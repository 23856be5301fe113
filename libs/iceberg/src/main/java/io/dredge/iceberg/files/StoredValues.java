package io.dredge.iceberg.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import org.apache.iceberg.parquet.TypeToMessageType;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DecimalUtil;
import org.apache.iceberg.util.UUIDUtil;

/**
 * Converts between Iceberg's internal values, in which a date is an int, and what a Parquet file stores when it has the
 * physical type that the Iceberg spec gives.
 */
public final class StoredValues {
    private StoredValues() {}

    /** A Boolean, Integer, Long, Float, Double or byte[]. */
    public static Object toStored(Type type, Object value) {
        return switch (type.typeId()) {
            case STRING -> value.toString().getBytes(UTF_8);
            case UUID -> UUIDUtil.convert((UUID) value);
            case FIXED, BINARY, GEOMETRY, GEOGRAPHY -> ByteBuffers.toByteArray((ByteBuffer) value);
            case DECIMAL -> storedDecimal((DecimalType) type, (BigDecimal) value);
            default -> value;
        };
    }

    /** From Parquet's plain encoding: little-endian numbers and bare bytes. */
    public static Object fromPlain(Type type, byte[] plain) {
        ByteBuffer number = ByteBuffer.wrap(plain).order(ByteOrder.LITTLE_ENDIAN);
        return switch (type.typeId()) {
            case BOOLEAN -> plain[0] != 0;
            case INTEGER, DATE -> number.getInt();
            case LONG, TIME, TIMESTAMP, TIMESTAMP_NANO -> number.getLong();
            case FLOAT -> number.getFloat();
            case DOUBLE -> number.getDouble();
            case STRING -> new String(plain, UTF_8);
            case UUID -> UUIDUtil.convert(plain);
            case DECIMAL -> decimal((DecimalType) type, number);
            default -> ByteBuffer.wrap(plain);
        };
    }

    private static Object storedDecimal(DecimalType type, BigDecimal value) {
        if (type.precision() <= TypeToMessageType.DECIMAL_INT32_MAX_DIGITS) {
            return value.unscaledValue().intValueExact();
        }
        if (type.precision() <= TypeToMessageType.DECIMAL_INT64_MAX_DIGITS) {
            return value.unscaledValue().longValueExact();
        }
        return DecimalUtil.toReusedFixLengthBytes(
                type.precision(), type.scale(), value, new byte[TypeUtil.decimalRequiredBytes(type.precision())]);
    }

    private static BigDecimal decimal(DecimalType type, ByteBuffer plain) {
        if (type.precision() > TypeToMessageType.DECIMAL_INT64_MAX_DIGITS) {
            return new BigDecimal(new BigInteger(plain.array()), type.scale());
        }
        return BigDecimal.valueOf(plain.remaining() == Integer.BYTES ? plain.getInt() : plain.getLong(), type.scale());
    }
}
