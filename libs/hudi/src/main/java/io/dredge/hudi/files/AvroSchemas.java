package io.dredge.hudi.files;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.history.Shape;
import io.dredge.rewrite.model.ReaderDialect;
import io.dredge.rewrite.schema.TableReading;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/** Finds one's way in a table's Avro schema. */
public final class AvroSchemas {
    private AvroSchemas() {}

    /** How Hudi's readers find and read the schema's columns in a base file. */
    public static TableReading reading(Schema schema) {
        return new TableReading(RowFile.parquetSchema(schema), ReaderDialect.HUDI, false);
    }

    /** The type without its null. */
    public static Schema plain(Schema type) {
        return type.isUnion()
                ? type.getTypes().stream()
                        .filter(member -> member.getType() != Schema.Type.NULL)
                        .findFirst()
                        .orElse(type)
                : type;
    }

    public static boolean isMeta(String column) {
        return HoodieRecord.HOODIE_META_COLUMNS_WITH_OPERATION.contains(column);
    }

    public static Shape.Column column(String name, Schema.Field field) {
        return new Shape.Column(name, typeName(field.schema()), !field.schema().isNullable(), field.doc());
    }

    public static ColumnPath leaf(List<Schema.Field> path) {
        return ColumnPath.get(path.stream().map(Schema.Field::name).toArray(String[]::new));
    }

    /** The table's own fields, without Hudi's. */
    public static List<Schema.Field> ownFields(Schema schema) {
        return schema.getFields().stream()
                .filter(field -> !isMeta(field.name()))
                .toList();
    }

    /** The schema with only some of its top-level fields. It is the same object if they are all. */
    public static Schema only(Schema schema, Predicate<String> names) {
        List<Schema.Field> fields = schema.getFields().stream()
                .filter(field -> names.test(field.name()))
                .toList();
        return fields.size() == schema.getFields().size()
                ? schema
                : Schema.createRecord(
                        schema.getName(),
                        null,
                        schema.getNamespace(),
                        false,
                        fields.stream()
                                .map(field -> new Schema.Field(field, field.schema()))
                                .toList());
    }

    /** The fields on the way to a column that lies in no list or map, found whatever the case of its dotted name. */
    public static List<Schema.Field> path(Schema schema, String column) {
        List<Schema.Field> path = new ArrayList<>();
        Schema parent = schema;
        for (String name : column.split("\\.", -1)) {
            List<Schema.Field> fields = parent.getType() == Schema.Type.RECORD ? parent.getFields() : List.of();
            Schema.Field field = fields.stream()
                    .filter(candidate -> candidate.name().equalsIgnoreCase(name))
                    .min(Comparator.comparing(candidate -> !candidate.name().equals(name)))
                    .orElseThrow(() -> new DredgeException(
                            ErrorCode.UNKNOWN_COLUMN,
                            "The table has no column '" + column + "': choose from "
                                    + ownFields(schema).stream()
                                            .map(Schema.Field::name)
                                            .toList()));
            path.add(field);
            parent = plain(field.schema());
        }
        return path;
    }

    /** In SQL's words. */
    public static String typeName(Schema type) {
        Schema plain = plain(type);
        if (plain.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            return "decimal(" + decimal.getPrecision() + ", " + decimal.getScale() + ")";
        }
        String logical =
                plain.getLogicalType() == null ? "" : plain.getLogicalType().getName();
        if (logical.equals("date") || logical.contains("timestamp")) {
            return logical.equals("date") ? "date" : logical.startsWith("local") ? "timestamp" : "timestamptz";
        }
        return switch (plain.getType()) {
            case RECORD ->
                plain.getFields().stream()
                        .map(field -> field.name() + ": " + typeName(field.schema()))
                        .collect(Collectors.joining(", ", "struct<", ">"));
            case ARRAY -> "list<" + typeName(plain.getElementType()) + ">";
            case MAP -> "map<string, " + typeName(plain.getValueType()) + ">";
            case BYTES, FIXED -> "binary";
            case ENUM -> "string";
            default -> plain.getType().getName();
        };
    }

    public static boolean isNested(Schema type) {
        return Set.of(Schema.Type.RECORD, Schema.Type.ARRAY, Schema.Type.MAP)
                .contains(plain(type).getType());
    }
}
