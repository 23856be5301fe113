package io.dredge.delta.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.dredge.delta.actions.DeltaLogJson;
import io.dredge.delta.actions.MetadataAction;
import io.dredge.delta.log.DeltaSnapshot;
import io.dredge.delta.schema.DeltaFileBounds;
import io.dredge.rewrite.model.ColumnSummary;
import io.dredge.rewrite.model.OutputFile;
import io.dredge.rewrite.schema.TableReading;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** The statistics of an {@code add} action, for the columns that the table has them collected for. */
public final class AddFileStatistics {
    private static final DateTimeFormatter MILLIS =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);
    private static final int LAST_YEAR = 9999;

    private final List<TableColumn> indexed;
    private final TableReading reading;
    private final int prefix;
    private final boolean vectors;

    public AddFileStatistics(DeltaSnapshot table) {
        MetadataAction metadata = table.metadata();
        List<TableColumn> leaves = table.schema().dataColumns().stream()
                .flatMap(TableColumn::withDescendants)
                .filter(field -> !field.repeated() && !field.is(SqlType.STRUCT))
                .toList();
        int first = metadata.count("delta.dataSkippingNumIndexedCols", 32);
        Stream<TableColumn> chosen = metadata.property("delta.dataSkippingStatsColumns")
                .map(names -> Stream.of(names.split(",", -1))
                        .flatMap(name -> table.schema().find(name.strip().replace("`", "")).stream())
                        .flatMap(TableColumn::withDescendants))
                .orElseGet(() -> leaves.stream().limit(first < 0 ? leaves.size() : first));
        Set<List<String>> paths = Stream.concat(chosen, table.clustering().stream())
                .map(TableColumn::path)
                .collect(Collectors.toSet());
        indexed = leaves.stream()
                .filter(field -> field.isLeaf() && paths.contains(field.path()))
                .toList();
        reading = table.schema().reading();
        prefix = DeltaFileBounds.prefixLength(metadata);
        vectors = table.protocol().lists("deletionVectors");
    }

    public List<TableColumn> columns() {
        return indexed;
    }

    /** @param withheld says which bounds of a column, as text, must be left out */
    String of(OutputFile file, BiPredicate<TableColumn, String> withheld) {
        Map<ColumnPath, ColumnSummary> summaries = new HashMap<>();
        reading.summaries(file)
                .forEach(
                        summary -> summaries.put(ColumnPath.get(summary.column().getPath()), summary));
        ObjectNode stats = DeltaLogJson.object().put("numRecords", file.rows());
        for (TableColumn field : indexed) {
            ColumnSummary summary = summaries.get(field.columnPath());
            if (summary == null) {
                continue;
            }
            Object lower = bound(field, summary, false);
            Object upper = bound(field, summary, true);
            if (lower != null
                    && upper != null
                    && !withheld.test(field, lower.toString())
                    && !withheld.test(field, upper.toString())) {
                put(stats, "minValues", field, lower);
                put(stats, "maxValues", field, upper);
            }
            put(stats, "nullCount", field, summary.nulls());
        }
        return DeltaLogJson.write(vectors ? stats.put("tightBounds", true) : stats);
    }

    private static void put(ObjectNode stats, String name, TableColumn field, Object value) {
        ObjectNode parent = stats.withObjectProperty(name);
        for (String step : field.physicalPath().subList(0, field.physicalPath().size() - 1)) {
            parent = parent.withObjectProperty(step);
        }
        parent.putPOJO(field.physicalName(), value);
    }

    private @Nullable Object bound(TableColumn field, ColumnSummary summary, boolean upper) {
        Binary stored = upper ? summary.upper() : summary.lower();
        PrimitiveType type = summary.column().getPrimitiveType();
        if (stored == null || summary.nans() > 0) {
            return null;
        }
        boolean integer = type.getPrimitiveTypeName() == PrimitiveTypeName.INT32
                || type.getPrimitiveTypeName() == PrimitiveTypeName.INT64;
        ByteBuffer bytes = stored.toByteBuffer().slice().order(ByteOrder.LITTLE_ENDIAN);
        return switch (field.type()) {
            case BYTE, SHORT, INT, LONG, DECIMAL ->
                new BigDecimal(
                        integer ? BigInteger.valueOf(whole(bytes)) : new BigInteger(stored.getBytes()),
                        type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
                                ? decimal.getScale()
                                : 0);
            case FLOAT -> Float.isFinite(bytes.getFloat(0)) ? bytes.getFloat(0) : null;
            case DOUBLE -> Double.isFinite(bytes.getDouble(0)) ? bytes.getDouble(0) : null;
            case STRING -> text(stored, upper);
            case DATE -> {
                LocalDate day = LocalDate.ofEpochDay(whole(bytes));
                yield day.getYear() < 1 || day.getYear() > LAST_YEAR ? null : day.toString();
            }
            case TIMESTAMP, TIMESTAMPTZ -> {
                // Readers allow for an upper bound that was cut to milliseconds.
                LocalDateTime time =
                        LocalDateTime.ofInstant(Instant.EPOCH.plus(whole(bytes), ChronoUnit.MICROS), ZoneOffset.UTC);
                yield time.getYear() < 1 || time.getYear() > LAST_YEAR
                        ? null
                        : MILLIS.format(time) + (field.is(SqlType.TIMESTAMPTZ) ? "Z" : "");
            }
            default -> null;
        };
    }

    private static long whole(ByteBuffer bytes) {
        return bytes.remaining() == Integer.BYTES ? bytes.getInt(0) : bytes.getLong(0);
    }

    private @Nullable String text(Binary stored, boolean upper) {
        String text = stored.toStringUsingUTF8();
        if (!Arrays.equals(text.getBytes(UTF_8), stored.getBytes())) {
            return null;
        }
        if (text.codePointCount(0, text.length()) <= prefix) {
            return text;
        }
        int end = text.offsetByCodePoints(0, prefix);
        if (!upper) {
            return text.substring(0, end);
        }
        return text.codePointAt(end) == Character.MAX_CODE_POINT
                ? text
                : text.substring(0, end) + Character.toString(Character.MAX_CODE_POINT);
    }
}
