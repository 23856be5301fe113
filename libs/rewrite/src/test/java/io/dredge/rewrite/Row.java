package io.dredge.rewrite;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The values of each field of a group: none for a null, and any number for a repeated field. */
record Row(List<List<Object>> fields) {
    /** Takes null, a list or a single value for each field. Text becomes binary. */
    static Row of(@Nullable Object... values) {
        return new Row(Arrays.stream(values).map(Row::valuesOf).toList());
    }

    private static List<Object> valuesOf(@Nullable Object value) {
        List<?> values = value instanceof List<?> list ? list : value == null ? List.of() : List.of(value);
        return values.stream()
                .<Object>map(one -> one instanceof String text ? Binary.fromString(text) : one)
                .toList();
    }

    /** The value of a field that is not repeated. */
    @Nullable
    Object get(int field) {
        return fields.get(field).isEmpty() ? null : fields.get(field).get(0);
    }

    static Map<Row, Long> counts(List<Row> rows) {
        return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
    }

    static List<Row> without(List<Row> rows, RoaringBitmap removed) {
        return IntStream.range(0, rows.size())
                .filter(i -> !removed.contains(i))
                .mapToObj(rows::get)
                .toList();
    }
}
