package io.dredge.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.dredge.delta.actions.DeltaLogJson;
import io.dredge.delta.actions.FileAction;
import io.dredge.delta.schema.DeltaColumns;
import io.dredge.delta.schema.DeltaSchema;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Gives the files of one checkpoint their statistics and partition values as columns of the table's own types. */
final class TypedColumns {
    private static final List<String> SIDES = List.of("minValues", "maxValues");
    private static final String NULLS = "nullCount";
    private static final Pattern ZONED = Pattern.compile(".*:\\d\\d(\\.\\d+)?(Z|[+-]\\d\\d:\\d\\d)");

    private final DeltaSchema schema;
    /** Has every statistic that any file has, so that columns which nobody indexes stay out of the checkpoint. */
    private final ObjectNode seen = DeltaLogJson.object();

    private boolean partitionsAreCertain;

    TypedColumns(DeltaSchema schema) {
        this.schema = schema;
        partitionsAreCertain = !schema.partitionColumns().isEmpty()
                && schema.partitionColumns().stream()
                        .allMatch(column -> column.type().isComparable());
    }

    /** The action with its typed columns. Dates are counts of days there, and times are counts of microseconds. */
    ObjectNode extend(FileAction file) {
        ObjectNode add = DeltaLogJson.MAPPER.valueToTree(file);
        JsonNode stats = DeltaLogJson.lenient(file.stats());
        if (stats.isObject()) {
            ObjectNode parsed = add.putObject(CheckpointSchema.PARSED_STATS);
            parsed.set("numRecords", stats.get("numRecords"));
            parsed.set("tightBounds", stats.get("tightBounds"));
            for (String side : SIDES) {
                parsed.set(
                        side,
                        copy(
                                schema.columns(),
                                stats.path(side),
                                seen.withObjectProperty(side),
                                (field, bound) -> stored(field, bound.asText())));
            }
            parsed.set(
                    NULLS,
                    copy(
                            schema.columns(),
                            stats.path(NULLS),
                            seen.withObjectProperty(NULLS),
                            (field, count) -> count.isIntegralNumber() ? Optional.of(count) : Optional.empty()));
        }
        ObjectNode partition = add.putObject(CheckpointSchema.PARSED_PARTITION);
        for (TableColumn column : schema.partitionColumns()) {
            String text = DeltaSchema.partitionValue(file, column);
            if (text != null) {
                Optional<Object> value = stored(column, text);
                partitionsAreCertain &= value.isPresent();
                value.ifPresent(known -> partition.putPOJO(column.physicalName(), known));
            }
        }
        return add;
    }

    /**
     * The columns for the files so far. Readers skip files by the typed partition values, so those are left out unless
     * each is certain. Readers then go by the text.
     */
    List<StructField> columns() {
        StructType stats = new StructType().add("numRecords", LongType.LONG);
        for (String side : SIDES) {
            stats = with(stats, side, structOf(schema.columns(), seen.path(side), DeltaColumns::kernelType));
        }
        stats = with(stats, NULLS, structOf(schema.columns(), seen.path(NULLS), field -> LongType.LONG));
        List<StructField> columns = new ArrayList<>();
        columns.add(
                new StructField(CheckpointSchema.PARSED_STATS, stats.add("tightBounds", BooleanType.BOOLEAN), true));
        if (partitionsAreCertain) {
            StructType values = new StructType(schema.partitionColumns().stream()
                    .map(column -> new StructField(column.physicalName(), DeltaColumns.kernelType(column), true))
                    .toList());
            columns.add(new StructField(CheckpointSchema.PARSED_PARTITION, values, true));
        }
        return columns;
    }

    private static ObjectNode copy(
            List<TableColumn> fields,
            JsonNode from,
            ObjectNode seen,
            BiFunction<TableColumn, JsonNode, Optional<Object>> leaf) {
        ObjectNode to = DeltaLogJson.object();
        for (TableColumn field : fields) {
            String name = field.physicalName();
            JsonNode value = from.path(name);
            if (field.is(SqlType.STRUCT)) {
                to.set(name, copy(field.children(), value, seen.withObjectProperty(name), leaf));
            } else if (value.isValueNode() && !value.isNull()) {
                leaf.apply(field, value).ifPresent(stored -> {
                    to.putPOJO(name, stored);
                    seen.put(name, true);
                });
            }
        }
        return to;
    }

    private static StructType structOf(List<TableColumn> fields, JsonNode seen, Function<TableColumn, DataType> leaf) {
        StructType struct = new StructType();
        for (TableColumn field : fields) {
            String name = field.physicalName();
            if (field.is(SqlType.STRUCT)) {
                struct = with(struct, name, structOf(field.children(), seen.path(name), leaf));
            } else if (seen.has(name)) {
                struct = struct.add(name, leaf.apply(field));
            }
        }
        return struct;
    }

    /** Parquet has no group without fields. */
    private static StructType with(StructType struct, String name, StructType part) {
        return part.length() == 0 ? struct : struct.add(name, part);
    }

    /** Empty unless every reader would take the stored value for the one that the text means. */
    private static Optional<Object> stored(TableColumn field, String text) {
        // A time without an offset is in its writer's zone, which the log does not name.
        if (field.is(SqlType.TIMESTAMPTZ) && !ZONED.matcher(text).matches()) {
            return Optional.empty();
        }
        try {
            Object value = field.type().read(text);
            if (!field.is(SqlType.TIMESTAMP) && ParsedStats.dependsOnCalendar(value)) {
                return Optional.empty();
            } else if (value instanceof BigDecimal number) {
                return exactly(field, number);
            } else if (value instanceof LocalDate day) {
                return Optional.of(Math.toIntExact(day.toEpochDay()));
            } else if (value instanceof Instant time) {
                return Optional.of(
                        Math.addExact(Math.multiplyExact(time.getEpochSecond(), 1_000_000L), time.getNano() / 1_000));
            }
            // As text, a float keeps the sign of its zero on the way to the file.
            return Optional.of(value instanceof Number ? value.toString() : value);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            return Optional.empty();
        }
    }

    private static Optional<Object> exactly(TableColumn field, BigDecimal number) {
        return switch (field.type()) {
            case BYTE -> Optional.of(number.byteValueExact());
            case SHORT -> Optional.of(number.shortValueExact());
            case INT -> Optional.of(number.intValueExact());
            case LONG -> Optional.of(number.longValueExact());
            default ->
                field.decimal().flatMap(type -> {
                    BigDecimal scaled = number.setScale(type.scale(), RoundingMode.UNNECESSARY);
                    return scaled.precision() <= type.precision() ? Optional.of(scaled) : Optional.empty();
                });
        };
    }
}
