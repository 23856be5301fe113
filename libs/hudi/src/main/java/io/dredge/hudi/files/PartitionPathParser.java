package io.dredge.hudi.files;

import io.dredge.hudi.state.HudiTableState;
import io.dredge.tables.filter.ValueRange;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.apache.hudi.keygen.constant.KeyGeneratorType;

/** Reads the values in a partition's path. */
public final class PartitionPathParser {
    /** Writers spell these in a path in ways of their own. */
    private static final Set<SqlType> NOT_READ_FROM_PATHS =
            Set.of(SqlType.FLOAT, SqlType.DOUBLE, SqlType.TIMESTAMP, SqlType.TIMESTAMPTZ);

    private PartitionPathParser() {}

    /** What a partition's path says of the values in its files. */
    public static Function<TableColumn, ValueRange> bounds(HudiTableState table, String partition) {
        Map<String, String> values = values(table, partition);
        return column -> {
            String text = values.get(column.dottedName());
            if (PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH.equals(text)) {
                return column.is(SqlType.STRING) ? new ValueRange("", "", true, true) : ValueRange.of(null);
            }
            return text == null || NOT_READ_FROM_PATHS.contains(column.type())
                    ? ValueRange.UNKNOWN
                    : column.parse(text).map(ValueRange::of).orElse(ValueRange.UNKNOWN);
        };
    }

    /** By partition field. Empty if the path is not simply the values, as when a key generator formats times. */
    public static Map<String, String> values(HudiTableState table, String partition) {
        List<String> fields = table.partitionFields();
        String[] names = fields.size() == 1 ? new String[] {partition} : partition.split("/", -1);
        String generator = Objects.toString(KeyGeneratorType.getKeyGeneratorClassName(table.config()), "");
        if (names.length != fields.size() || generator.contains("Timestamp") || generator.contains("Custom")) {
            return Map.of();
        }
        boolean escaped = Boolean.parseBoolean(table.config().getUrlEncodePartitioning());
        Map<String, String> values = new HashMap<>();
        for (int at = 0; at < names.length; at++) {
            String prefix = fields.get(at) + "=";
            String value = names[at].startsWith(prefix) ? names[at].substring(prefix.length()) : names[at];
            values.put(fields.get(at), escaped ? PartitionPathEncodeUtils.unescapePathName(value) : value);
        }
        return values;
    }
}
