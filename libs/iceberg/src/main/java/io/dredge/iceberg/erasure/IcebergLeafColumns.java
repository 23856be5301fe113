package io.dredge.iceberg.erasure;

import io.dredge.core.erasure.LeafColumn;
import io.dredge.iceberg.schema.IcebergColumns;
import io.dredge.tables.erasure.LeafColumns;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;

/** The leaf columns of every schema that a table has had. */
final class IcebergLeafColumns {
    private IcebergLeafColumns() {}

    static List<LeafColumn> of(TableMetadata metadata) {
        Set<Integer> partitioning = metadata.specs().stream()
                .flatMap(spec -> spec.fields().stream())
                .map(PartitionField::sourceId)
                .collect(Collectors.toSet());
        return LeafColumns.of(
                newestFirst(metadata).stream().map(IcebergColumns::of),
                (column, inKey) -> !inKey && !partitioning.contains(column.id()));
    }

    /** The current schema, and then the others. */
    static List<Schema> newestFirst(TableMetadata metadata) {
        return metadata.schemas().stream()
                .sorted(Comparator.<Schema, Boolean>comparing(schema -> schema.schemaId() == metadata.currentSchemaId())
                        .thenComparing(Schema::schemaId)
                        .reversed())
                .toList();
    }
}
