package io.dredge.hudi.files;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/** Avro's values as Java's: text, decimals, dates and times, lists, and maps for records. */
public final class AvroValues {
    private AvroValues() {}

    public static @Nullable Object of(@Nullable Object value, Schema type) {
        Schema plain = AvroSchemas.plain(type);
        if (value instanceof IndexedRecord row) {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            row.getSchema()
                    .getFields()
                    .forEach(field -> fields.put(field.name(), of(row.get(field.pos()), field.schema())));
            return fields;
        } else if (value instanceof Map<?, ?> map) {
            Map<String, @Nullable Object> entries = new LinkedHashMap<>();
            map.forEach((key, entry) -> entries.put(key.toString(), of(entry, plain.getValueType())));
            return entries;
        } else if (value instanceof Collection<?> list) {
            return list.stream()
                    .map(element -> of(element, plain.getElementType()))
                    .toList();
        } else if (value instanceof GenericFixed || value instanceof ByteBuffer) {
            byte[] bytes = value instanceof GenericFixed fixed ? fixed.bytes() : bytes((ByteBuffer) value);
            return plain.getLogicalType() instanceof LogicalTypes.Decimal decimal
                    ? new BigDecimal(new BigInteger(bytes), decimal.getScale())
                    : bytes;
        } else if (value instanceof Number number && plain.getLogicalType() != null) {
            return time(number, plain.getLogicalType().getName());
        }
        return value instanceof CharSequence || value instanceof GenericData.EnumSymbol ? value.toString() : value;
    }

    public static byte[] bytes(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.duplicate().get(bytes);
        return bytes;
    }

    private static Object time(Number number, String logical) {
        if (logical.equals("date")) {
            return LocalDate.ofEpochDay(number.longValue());
        }
        if (!logical.contains("timestamp")) {
            return number;
        }
        Instant instant = Instant.EPOCH.plus(
                number.longValue(), logical.endsWith("millis") ? ChronoUnit.MILLIS : ChronoUnit.MICROS);
        return logical.startsWith("local") ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC) : instant;
    }
}
