package io.dredge.delta.schema;

import io.dredge.tables.schema.TableColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Finds a table's fields in one file, as a reader would. Columns that the table has dropped are found too. */
public final class StoredLeaves {
    /** Such a name belongs to one column for ever, while {@code REPLACE TABLE} can give its id to another. */
    private static final Pattern GENERATED = Pattern.compile("col-[\\p{XDigit}-]{36}");

    private final Map<Integer, String> namesById = new HashMap<>();
    private final Map<String, List<ColumnPath>> paths = new HashMap<>();

    public StoredLeaves(DeltaSchema schema, MessageType file) {
        if (schema.isMappedById()) {
            schema.fields()
                    .filter(field -> field.id() != null)
                    .forEach(field -> namesById.put(field.id(), field.physicalName()));
        }
        visitFields(file, List.of(), List.of());
    }

    /** Where the file keeps the leaf with this {@link TableColumn#key}. */
    public List<ColumnPath> of(String key) {
        return paths.getOrDefault(key, List.of());
    }

    private void visitFields(GroupType struct, List<String> stored, List<String> physical) {
        for (Type field : struct.getFields()) {
            String name =
                    field.getId() == null || GENERATED.matcher(field.getName()).matches()
                            ? field.getName()
                            : namesById.getOrDefault(field.getId().intValue(), field.getName());
            visit(field, TableColumn.below(stored, field.getName()), TableColumn.below(physical, name));
        }
    }

    private void visit(Type type, List<String> stored, List<String> physical) {
        if (type.isPrimitive()) {
            paths.computeIfAbsent(TableColumn.keyOf(physical), key -> new ArrayList<>())
                    .add(ColumnPath.get(stored.toArray(String[]::new)));
            return;
        }
        GroupType group = type.asGroupType();
        LogicalTypeAnnotation logical = group.getLogicalTypeAnnotation();
        boolean list = logical instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation;
        if (!list
                && !(logical instanceof LogicalTypeAnnotation.MapLogicalTypeAnnotation)
                && !(logical instanceof LogicalTypeAnnotation.MapKeyValueTypeAnnotation)) {
            visitFields(group, stored, physical);
            return;
        }
        Type repeated = group.getType(0);
        List<String> inner = TableColumn.below(stored, repeated.getName());
        // Older writers leave out a list's middle level.
        if (list
                && (repeated.isPrimitive()
                        || repeated.asGroupType().getFieldCount() > 1
                        || repeated.getName().equals("array")
                        || repeated.getName().endsWith("_tuple"))) {
            visit(repeated, inner, physical);
            return;
        }
        List<Type> parts = repeated.asGroupType().getFields();
        for (int i = 0; i < parts.size(); i++) {
            visit(
                    parts.get(i),
                    TableColumn.below(inner, parts.get(i).getName()),
                    list ? physical : TableColumn.below(physical, i == 0 ? "key" : "value"));
        }
    }
}
