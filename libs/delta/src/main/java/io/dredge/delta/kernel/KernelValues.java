package io.dredge.delta.kernel;

import com.fasterxml.jackson.databind.JsonNode;
import io.delta.kernel.data.ArrayValue;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.defaults.internal.data.vector.DefaultGenericVector;
import io.delta.kernel.defaults.internal.data.vector.DefaultStructVector;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Converts between Kernel's columns and plain values. */
final class KernelValues {
    private KernelValues() {}

    /** A struct's or a batch's row as a map by field name, without its null fields. */
    static Map<String, Object> fieldsOf(StructType struct, IntFunction<ColumnVector> columns, int row) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < struct.length(); i++) {
            Object value = of(columns.apply(i), struct.at(i).getDataType(), row);
            if (value != null) {
                fields.put(struct.at(i).getName(), value);
            }
        }
        return fields;
    }

    private static @Nullable Object of(ColumnVector vector, DataType type, int row) {
        if (vector.isNullAt(row)) {
            return null;
        } else if (type instanceof StringType) {
            return vector.getString(row);
        } else if (type instanceof StructType struct) {
            return fieldsOf(struct, vector::getChild, row);
        } else if (type instanceof MapType map) {
            MapValue stored = vector.getMap(row);
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            for (int i = 0; i < stored.getSize(); i++) {
                entries.put(of(stored.getKeys(), map.getKeyType(), i), of(stored.getValues(), map.getValueType(), i));
            }
            return entries;
        } else if (type instanceof ArrayType array) {
            ArrayValue stored = vector.getArray(row);
            List<@Nullable Object> elements = new ArrayList<>();
            for (int i = 0; i < stored.getSize(); i++) {
                elements.add(of(stored.getElements(), array.getElementType(), i));
            }
            return elements;
        } else if (type instanceof DateType) {
            return LocalDate.ofEpochDay(vector.getInt(row));
        } else if (type instanceof TimestampType || type instanceof TimestampNTZType) {
            return Instant.EPOCH.plus(vector.getLong(row), ChronoUnit.MICROS);
        }
        return VectorUtils.getValueAsObject(vector, type, row);
    }

    /**
     * The columns of JSON objects, whose lists and maps hold text. A date is given as days and a time as microseconds,
     * so that no value passes through Kernel's own parser, which reads dates in Java's old calendar.
     */
    static ColumnVector[] columnsOf(StructType struct, JsonNode[] objects) {
        return struct.fields().stream().map(field -> columnOf(field, objects)).toArray(ColumnVector[]::new);
    }

    private static ColumnVector columnOf(StructField field, JsonNode[] objects) {
        JsonNode[] values = new JsonNode[objects.length];
        boolean[] nulls = new boolean[objects.length];
        for (int row = 0; row < objects.length; row++) {
            values[row] = objects[row].path(field.getName());
            nulls[row] = values[row].isMissingNode() || values[row].isNull();
        }
        DataType type = field.getDataType();
        if (type instanceof StructType struct) {
            return new DefaultStructVector(values.length, struct, Optional.of(nulls), columnsOf(struct, values));
        }
        Function<JsonNode, Object> reader = readerOf(type);
        Object[] stored = new Object[values.length];
        Arrays.setAll(stored, row -> nulls[row] ? null : reader.apply(values[row]));
        return DefaultGenericVector.fromArray(type, stored);
    }

    private static Function<JsonNode, Object> readerOf(DataType type) {
        if (type instanceof ArrayType) {
            return list -> VectorUtils.buildArrayValue(
                    list.valueStream().map(JsonNode::asText).toList(), StringType.STRING);
        } else if (type instanceof MapType) {
            return map -> {
                Map<String, @Nullable String> entries = new LinkedHashMap<>();
                map.forEachEntry((key, value) -> entries.put(key, value.isNull() ? null : value.asText()));
                return VectorUtils.stringStringMapValue(entries);
            };
        }
        return switch (type.toString()) {
            case "boolean" -> JsonNode::asBoolean;
            case "byte" -> number -> (byte) number.asInt();
            case "short" -> number -> (short) number.asInt();
            case "integer", "date" -> JsonNode::asInt;
            case "long", "timestamp", "timestamp_ntz" -> JsonNode::asLong;
            case "float" -> number -> Float.valueOf(number.asText());
            case "double" -> number -> Double.valueOf(number.asText());
            default -> type instanceof DecimalType ? JsonNode::decimalValue : JsonNode::asText;
        };
    }
}
