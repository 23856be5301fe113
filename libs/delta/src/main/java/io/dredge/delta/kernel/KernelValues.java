package io.dredge.delta.kernel;

import io.delta.kernel.data.ArrayValue;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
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
        } else if (type instanceof DateType) {
            return LocalDate.ofEpochDay(vector.getInt(row));
        } else if (type instanceof TimestampType || type instanceof TimestampNTZType) {
            return Instant.EPOCH.plus(vector.getLong(row), ChronoUnit.MICROS);
        }
        return VectorUtils.getValueAsObject(vector, type, row);
    }
}
