package io.dredge.hudi.files;

import io.dredge.hudi.state.HudiTableState;
import io.dredge.tables.filter.RangeFilter;
import io.dredge.tables.filter.ValueRange;
import io.dredge.tables.schema.ValueKind;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Map;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.jspecify.annotations.Nullable;

/** Holds a {@code where} predicate against a partition's folder. */
public record HudiPredicates(HudiTableState table, RangeFilter filter) {
    public static HudiPredicates parse(HudiTableState table, @Nullable String where) {
        return new HudiPredicates(
                table,
                RangeFilter.parse(
                        where, name -> HudiColumns.of(table.requireSchema()).require("where", name)));
    }

    public boolean mayMatch(String partition) {
        Map<String, String> values = PartitionPathParser.values(table, partition);
        return filter.mayMatch(column -> {
            String text = values.get(column.dottedName());
            try {
                return text == null ? ValueRange.UNKNOWN : inFolder(column.kind(), text);
            } catch (IllegalArgumentException | DateTimeException formatted) {
                return ValueRange.UNKNOWN;
            }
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
}
