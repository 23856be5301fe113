package io.dredge.hudi.files;

import io.dredge.hudi.state.HudiTableState;
import io.dredge.tables.RangeFilter;
import io.dredge.tables.ValueRange;
import io.dredge.tables.schema.ValueKind;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.jspecify.annotations.Nullable;

/** Holds a {@code where} predicate against a partition's folder, or against a row. */
public record HudiPredicates(HudiTableState table, RangeFilter<List<Schema.Field>> filter) {
    public static HudiPredicates parse(HudiTableState table, @Nullable String where) {
        return new HudiPredicates(
                table,
                RangeFilter.parse(where, name -> AvroSchemas.path(table.requireSchema(), name), HudiPredicates::kind));
    }

    public boolean mayMatch(String partition) {
        Map<String, String> values = PartitionPathParser.values(table, partition);
        return filter.mayMatch(column -> {
            String text = values.get(column.stream().map(Schema.Field::name).collect(Collectors.joining(".")));
            try {
                return text == null ? ValueRange.UNKNOWN : inFolder(kind(column), text);
            } catch (IllegalArgumentException | DateTimeException formatted) {
                return ValueRange.UNKNOWN;
            }
        });
    }

    public boolean matches(IndexedRecord row) {
        return filter.mayMatch(column -> {
            Object value = AvroValues.at(row, column);
            return ValueRange.of(
                    value instanceof Number number && kind(column) == ValueKind.NUMBER
                            ? new BigDecimal(number.toString())
                            : value instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : value);
        });
    }

    private static ValueRange inFolder(ValueKind kind, String text) {
        if (text.equals(PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH)) {
            return kind == ValueKind.TEXT ? new ValueRange("", "", true, true) : ValueRange.of(null);
        }
        return switch (kind) {
            case TEXT -> ValueRange.of(text);
            case NUMBER -> ValueRange.of(new BigDecimal(text));
            case DATE -> ValueRange.of(LocalDate.parse(text));
            case BOOLEAN -> ValueRange.of(Boolean.valueOf(text));
            default -> ValueRange.UNKNOWN;
        };
    }

    private static ValueKind kind(List<Schema.Field> column) {
        String type = AvroSchemas.typeName(column.get(column.size() - 1).schema());
        return switch (type.replaceFirst("\\(.*", "")) {
            case "boolean" -> ValueKind.BOOLEAN;
            case "int", "long", "decimal" -> ValueKind.NUMBER;
            case "float" -> ValueKind.FLOAT;
            case "double" -> ValueKind.DOUBLE;
            case "string" -> ValueKind.TEXT;
            case "date" -> ValueKind.DATE;
            case "timestamp", "timestamptz" -> ValueKind.TIMESTAMP;
            default -> ValueKind.UNORDERED;
        };
    }
}
