package io.dredge.delta.compaction;

import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.compaction.CompactionStrategy;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.evolution.SortField;
import io.dredge.core.evolution.TransformTerm;
import io.dredge.delta.actions.DeltaLogJson;
import io.dredge.delta.log.DeltaSnapshot;
import io.dredge.delta.schema.DeltaSchema;
import io.dredge.rewrite.model.MergeRequest;
import io.dredge.rewrite.model.RowOrder;
import io.dredge.tables.schema.TableColumn;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/**
 * The order that a compaction gives its rows.
 *
 * @param keys none for bin-packing
 */
public record DeltaRowOrdering(List<Key> keys, boolean interleaved) {
    private static final int MOST_KEYS = 32;

    /** @param column its physical path */
    public record Key(List<String> column, boolean descending, boolean nullsFirst) {}

    /** A table with liquid clustering is always ordered by its clustering columns. */
    public static DeltaRowOrdering of(DeltaSnapshot table, CompactionOptions options) {
        List<Key> clustering = table.clustering().stream()
                .map(field -> new Key(field.physicalPath(), false, true))
                .toList();
        if (options.strategy() == CompactionStrategy.BINPACK) {
            return new DeltaRowOrdering(clustering, clustering.size() > 1);
        }
        List<Key> keys = options.columns().isEmpty()
                ? clustering
                : options.sortFields().stream()
                        .map(field -> key(table.schema(), field))
                        .toList();
        if (keys.isEmpty()) {
            throw invalid(
                    "strategy " + options.strategy().label() + " needs it, as the table has no clustering columns");
        } else if (keys.size() > MOST_KEYS) {
            throw invalid(keys.size() + " columns are more than the limit of " + MOST_KEYS);
        } else if (!clustering.isEmpty() && !columnsOf(keys).equals(columnsOf(clustering))) {
            throw invalid("the table is clustered by "
                    + table.clustering().stream().map(TableColumn::dottedName).toList()
                    + ", and another order would undo that");
        }
        return new DeltaRowOrdering(keys, options.strategy() == CompactionStrategy.ZORDER);
    }

    /** Marks the files of a compaction, so that the next one with the same order and size leaves them alone. */
    String signature(CompactionOptions options) {
        return Integer.toHexString(
                (DeltaLogJson.write(this) + options.targetFileSize().bytes()).hashCode());
    }

    MergeRequest applyTo(MergeRequest merge) {
        return keys.isEmpty()
                ? merge
                : merge.orderedBy(new RowOrder(
                        keys.stream()
                                .map(key -> new RowOrder.Key(
                                        ColumnPath.get(key.column().toArray(String[]::new)),
                                        key.descending(),
                                        key.nullsFirst(),
                                        null))
                                .toList(),
                        interleaved));
    }

    private static Set<List<String>> columnsOf(List<Key> keys) {
        return keys.stream().map(Key::column).collect(Collectors.toSet());
    }

    private static Key key(DeltaSchema schema, SortField field) {
        if (!field.term().transform().equals(TransformTerm.IDENTITY)) {
            throw invalid("a Delta table is ordered by plain columns, not by " + field.term());
        }
        TableColumn column = schema.require("columns", field.term().column());
        if (schema.isPartition(column)) {
            throw invalid(column.dottedName() + " is a partition column, so each file has one value of it");
        } else if (!column.type().isSortable()) {
            throw invalid(column.dottedName() + " is a " + column.typeName() + ", which has no order");
        }
        return new Key(column.physicalPath(), field.descending(), field.nullsFirst());
    }

    private static DredgeException invalid(String message) {
        return new DredgeException(ErrorCode.INVALID_OPTION, "Option 'columns': " + message);
    }
}
