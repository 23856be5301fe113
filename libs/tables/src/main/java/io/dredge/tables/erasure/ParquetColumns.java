package io.dredge.tables.erasure;

import io.dredge.core.erasure.IdentityMatcher;
import io.dredge.rewrite.erasure.ColumnSearch;
import io.dredge.rewrite.erasure.FileMatches;
import io.dredge.rewrite.scan.ParquetFile;
import io.dredge.tables.schema.TableColumn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.Type;

/** A Parquet file, which the engine searches page by page. */
public class ParquetColumns implements StoredColumns {
    private final ParquetFile file;
    private final Map<String, List<ColumnPath>> leaves;

    /** @param leaves where the file stores each column. Names that differ only in case share an id. */
    public ParquetColumns(ParquetFile file, Map<String, List<ColumnPath>> leaves) {
        this.file = file;
        this.leaves = leaves;
    }

    /** For a format in which a column's id is its {@linkplain TableColumn#key dotted name}. */
    public static ParquetColumns byName(ParquetFile file) {
        return byName(file, Type::getName);
    }

    /** @param physicalName the name under which the table knows a field of the file */
    public static ParquetColumns byName(ParquetFile file, Function<Type, String> physicalName) {
        NamedLeaves named = new NamedLeaves(physicalName, new HashMap<>());
        named.addFields(file.schema(), List.of(), List.of());
        return new ParquetColumns(file, named.leaves());
    }

    public final ParquetFile file() {
        return file;
    }

    public final Set<String> leaves() {
        return leaves.keySet();
    }

    public final Set<ColumnPath> pathsOf(Collection<String> columns) {
        return columns.stream().flatMap(column -> pathsOf(column).stream()).collect(Collectors.toSet());
    }

    @Override
    public final boolean has(String column) {
        return leaves.containsKey(column);
    }

    @Override
    public final void find(String column, IdentityMatcher matcher, boolean thorough, FileMatches matches) {
        pathsOf(column).forEach(leaf -> new ColumnSearch(file, leaf).find(matcher, thorough, matches));
    }

    @Override
    public final void forEachValue(String column, LongPredicate rows, ObjLongConsumer<String> action) {
        pathsOf(column).forEach(leaf -> new ColumnSearch(file, leaf).forEachValue(rows, action));
    }

    @Override
    public final Map<String, String> header() {
        return file.metadata();
    }

    final List<ColumnPath> pathsOf(String column) {
        return leaves.getOrDefault(column, List.of());
    }

    private record NamedLeaves(Function<Type, String> physicalName, Map<String, List<ColumnPath>> leaves) {
        void addFields(GroupType struct, List<String> parents, List<String> name) {
            struct.getFields()
                    .forEach(field -> add(field, parents, TableColumn.below(name, physicalName.apply(field))));
        }

        private void add(Type type, List<String> parents, List<String> name) {
            List<String> path = TableColumn.below(parents, type.getName());
            LogicalTypeAnnotation kind = type.getLogicalTypeAnnotation();
            if (type.isPrimitive()) {
                leaves.computeIfAbsent(TableColumn.keyOf(name), key -> new ArrayList<>())
                        .add(ColumnPath.get(path.toArray(String[]::new)));
            } else if (kind instanceof ListLogicalTypeAnnotation) {
                Type repeated = type.asGroupType().getType(0);
                // Older writers leave out a list's middle level.
                if (repeated.isPrimitive()
                        || repeated.asGroupType().getFieldCount() != 1
                        || repeated.getName().equals("array")
                        || repeated.getName().equals(type.getName() + "_tuple")) {
                    add(repeated, path, name);
                } else {
                    add(repeated.asGroupType().getType(0), TableColumn.below(path, repeated.getName()), name);
                }
            } else if (kind instanceof MapLogicalTypeAnnotation || kind instanceof MapKeyValueTypeAnnotation) {
                GroupType entry = type.asGroupType().getType(0).asGroupType();
                for (int at = 0; at < entry.getFieldCount(); at++) {
                    add(
                            entry.getType(at),
                            TableColumn.below(path, entry.getName()),
                            TableColumn.below(name, at == 0 ? "key" : "value"));
                }
            } else {
                addFields(type.asGroupType(), path, name);
            }
        }
    }
}
