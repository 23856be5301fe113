package io.dredge.delta.kernel;

import io.delta.kernel.data.ArrayValue;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.ByteType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.FloatType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.ShortType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns Kernel's columns into Java's values. A struct becomes a map by field name, without its null fields. */
final class KernelValues {
    private KernelValues() {}

    static @Nullable Object of(ColumnVector vector, DataType type, int row) {
        if (vector.isNullAt(row)) {
            return null;
        } else if (type instanceof StringType) {
            return vector.getString(row);
        } else if (type instanceof StructType struct) {
            Map<String, Object> fields = new LinkedHashMap<>();
            for (int i = 0; i < struct.length(); i++) {
                Object value = of(vector.getChild(i), struct.at(i).getDataType(), row);
                if (value != null) {
                    fields.put(struct.at(i).getName(), value);
                }
            }
            return fields;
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
        }
        return primitive(vector, type, row);
    }

    private static Object primitive(ColumnVector vector, DataType type, int row) {
        if (type instanceof LongType) {
            return vector.getLong(row);
        } else if (type instanceof BooleanType) {
            return vector.getBoolean(row);
        } else if (type instanceof IntegerType) {
            return vector.getInt(row);
        } else if (type instanceof ShortType) {
            return vector.getShort(row);
        } else if (type instanceof ByteType) {
            return vector.getByte(row);
        } else if (type instanceof FloatType) {
            return vector.getFloat(row);
        } else if (type instanceof DoubleType) {
            return vector.getDouble(row);
        } else if (type instanceof DecimalType) {
            return vector.getDecimal(row);
        } else if (type instanceof BinaryType) {
            return vector.getBinary(row);
        } else if (type instanceof DateType) {
            return LocalDate.ofEpochDay(vector.getInt(row));
        }
        return Instant.EPOCH.plus(vector.getLong(row), ChronoUnit.MICROS);
    }
}
