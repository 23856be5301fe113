package io.dredge.hudi.files;

import io.dredge.rewrite.model.ReaderDialect;
import io.dredge.rewrite.schema.TableReading;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.HoodieRecord;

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

    /** The fields on the way to a column that lies in no list or map, by its {@link TableColumn#path}. */
    public static List<Schema.Field> path(Schema schema, List<String> names) {
        List<Schema.Field> path = new ArrayList<>();
        names.forEach(name -> path.add(
                (path.isEmpty() ? schema : plain(path.get(path.size() - 1).schema())).getField(name)));
        return path;
    }
}
