package io.dredge.iceberg.schema;

import com.fasterxml.jackson.databind.node.MissingNode;
import io.dredge.core.evolution.SortField;
import io.dredge.core.evolution.TransformTerm;
import io.dredge.core.history.Shape;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import io.dredge.tables.schema.TableSchema;
import java.util.List;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** Converts Iceberg's schemas, partition specs and sort orders to the model that all formats share. */
public final class IcebergColumns {
    private IcebergColumns() {}

    public static TableSchema of(Schema schema) {
        return new TableSchema(
                schema.columns().stream()
                        .map(field -> column(field, List.of(field.name()), false))
                        .toList(),
                List.of());
    }

    public static Shape shape(Schema schema, PartitionSpec spec, SortOrder order) {
        return of(schema)
                .shape(
                        live(spec).stream()
                                .map(field -> term(spec, field).toString())
                                .toList(),
                        order.fields().stream()
                                .map(field -> new SortField(
                                        term(field.transform(), order.schema().findColumnName(field.sourceId())),
                                        field.direction() == SortDirection.DESC,
                                        field.nullOrder() == NullOrder.NULLS_FIRST))
                                .toList());
    }

    /** Format version 1 keeps a dropped partition field in place, as one that is always null. */
    public static List<PartitionField> live(PartitionSpec spec) {
        return spec.fields().stream()
                .filter(field -> !field.transform().isVoid())
                .toList();
    }

    public static TransformTerm term(PartitionSpec spec, PartitionField field) {
        return term(field.transform(), spec.schema().findColumnName(field.sourceId()));
    }

    /** As Iceberg spells it: {@code identity}, {@code bucket[16]}. */
    public static String transformName(TransformTerm term) {
        return term.width() > 0 ? term.transform() + "[" + term.width() + "]" : term.transform();
    }

    private static TransformTerm term(Transform<?, ?> transform, String column) {
        String[] parts = transform.toString().split("[\\[\\]]");
        return new TransformTerm(
                parts[0], parts.length > 1 && parts[1].matches("\\d{1,9}") ? Integer.parseInt(parts[1]) : 0, column);
    }

    private static TableColumn column(NestedField field, List<String> path, boolean repeated) {
        Type type = field.type();
        SqlType common = typeOf(type);
        List<NestedField> parts = type.isNestedType() ? type.asNestedType().fields() : List.of();
        return new TableColumn(
                path,
                List.of(Integer.toString(field.fieldId())),
                field.fieldId(),
                common,
                type.isNestedType() ? common.label() : type.toString().replace(" ", ""),
                field.isOptional(),
                repeated,
                field.doc(),
                MissingNode.getInstance(),
                parts.stream()
                        .map(part -> column(
                                part,
                                type.isListType() ? path : TableColumn.below(path, part.name()),
                                repeated || !type.isStructType()))
                        .toList());
    }

    private static SqlType typeOf(Type type) {
        return switch (type.typeId()) {
            case BOOLEAN, LONG, FLOAT, DOUBLE, DECIMAL, STRING, DATE, TIME, UUID, BINARY, VARIANT, STRUCT, LIST, MAP ->
                SqlType.valueOf(type.typeId().name());
            case INTEGER -> SqlType.INT;
            case TIMESTAMP, TIMESTAMP_NANO ->
                type.toString().startsWith("timestamptz") ? SqlType.TIMESTAMPTZ : SqlType.TIMESTAMP;
            case FIXED -> SqlType.BINARY;
            case UNKNOWN -> SqlType.VOID;
            default -> SqlType.OTHER;
        };
    }
}
