package io.dredge.hudi.files;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.MissingNode;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import io.dredge.tables.schema.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Converts a Hudi table's Avro schema to the model that all formats share. */
public final class HudiColumns {
    private HudiColumns() {}

    public static TableSchema of(Schema schema) {
        Map<Boolean, List<TableColumn>> byMeta = fields(schema, List.of(), false).stream()
                .collect(Collectors.partitioningBy(column -> AvroSchemas.isMeta(column.name())));
        return new TableSchema(requireNonNull(byMeta.get(false)), requireNonNull(byMeta.get(true)));
    }

    private static List<TableColumn> fields(Schema record, List<String> path, boolean repeated) {
        return record.getFields().stream()
                .map(field -> column(field.schema(), TableColumn.below(path, field.name()), repeated, field.doc()))
                .toList();
    }

    private static TableColumn column(Schema type, List<String> path, boolean repeated, @Nullable String comment) {
        Schema plain = AvroSchemas.plain(type);
        SqlType common = typeOf(plain);
        List<TableColumn> children = switch (common) {
            case STRUCT -> fields(plain, path, repeated);
            case LIST -> List.of(column(plain.getElementType(), path, true, null));
            case MAP ->
                List.of(
                        column(Schema.create(Schema.Type.STRING), TableColumn.below(path, "key"), true, null),
                        column(plain.getValueType(), TableColumn.below(path, "value"), true, null));
            default -> List.of();
        };
        String name = plain.getLogicalType() instanceof LogicalTypes.Decimal decimal
                ? "decimal(" + decimal.getPrecision() + "," + decimal.getScale() + ")"
                : common == SqlType.OTHER ? plain.getType().getName() : common.label();
        return new TableColumn(
                path,
                path,
                null,
                common,
                name,
                type.isNullable(),
                repeated,
                comment,
                MissingNode.getInstance(),
                children);
    }

    private static SqlType typeOf(Schema plain) {
        String logical =
                plain.getLogicalType() == null ? "" : plain.getLogicalType().getName();
        if (plain.getLogicalType() instanceof LogicalTypes.Decimal) {
            return SqlType.DECIMAL;
        } else if (logical.equals("date")) {
            return SqlType.DATE;
        } else if (logical.contains("timestamp")) {
            return logical.startsWith("local") ? SqlType.TIMESTAMP : SqlType.TIMESTAMPTZ;
        }
        return switch (plain.getType()) {
            case BOOLEAN, INT, LONG, FLOAT, DOUBLE, STRING, MAP ->
                SqlType.valueOf(plain.getType().name());
            case ENUM -> SqlType.STRING;
            case BYTES, FIXED -> SqlType.BINARY;
            case RECORD -> SqlType.STRUCT;
            case ARRAY -> SqlType.LIST;
            default -> SqlType.OTHER;
        };
    }
}
