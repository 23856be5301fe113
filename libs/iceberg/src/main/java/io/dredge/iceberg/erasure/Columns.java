package io.dredge.iceberg.erasure;

import io.dredge.core.erasure.Column;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** The leaf columns of every schema that a table has had. */
final class Columns {
    private final Map<Integer, Set<String>> names = new LinkedHashMap<>();
    private final Set<Integer> identifying = new HashSet<>();
    private final Set<Integer> fixed = new HashSet<>();

    private Columns() {}

    static List<Column> of(TableMetadata metadata) {
        Columns found = new Columns();
        newestFirst(metadata)
                .forEach(schema -> schema.columns().forEach(field -> found.add(field, field.name(), false)));
        metadata.specs()
                .forEach(spec ->
                        spec.fields().stream().map(PartitionField::sourceId).forEach(found.fixed::add));
        List<Column> columns = new ArrayList<>();
        found.names.forEach((id, names) -> columns.add(new Column(
                id.toString(),
                List.copyOf(names),
                found.identifying.contains(id),
                !found.fixed.contains(id),
                metadata.schema().findField(id) == null)));
        return columns;
    }

    /** The current schema, and then the others. */
    static List<Schema> newestFirst(TableMetadata metadata) {
        return metadata.schemas().stream()
                .sorted(Comparator.<Schema, Boolean>comparing(schema -> schema.schemaId() == metadata.currentSchemaId())
                        .thenComparing(Schema::schemaId)
                        .reversed())
                .toList();
    }

    private void add(NestedField field, String path, boolean inMapKey) {
        Type type = field.type();
        if (type.isStructType()) {
            type.asStructType().fields().forEach(child -> add(child, path + "." + child.name(), inMapKey));
        } else if (type.isListType()) {
            add(type.asListType().fields().get(0), path, inMapKey);
        } else if (type.isMapType()) {
            add(type.asMapType().fields().get(0), path + ".key", true);
            add(type.asMapType().fields().get(1), path + ".value", inMapKey);
        } else {
            names.computeIfAbsent(field.fieldId(), id -> new LinkedHashSet<>()).add(path);
            if (canIdentify(type)) {
                identifying.add(field.fieldId());
            }
            if (inMapKey) {
                fixed.add(field.fieldId());
            }
        }
    }

    private static boolean canIdentify(Type type) {
        return switch (type.typeId()) {
            case STRING, INTEGER, LONG, UUID -> true;
            case DECIMAL -> ((Types.DecimalType) type).scale() == 0;
            default -> false;
        };
    }
}
