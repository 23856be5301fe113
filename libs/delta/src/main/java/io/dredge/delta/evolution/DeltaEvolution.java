package io.dredge.delta.evolution;

import io.dredge.core.evolution.Evolvable;
import io.dredge.core.evolution.SchemaChange;
import io.dredge.core.evolution.SortField;
import io.dredge.core.evolution.TransformTerm;
import io.dredge.core.history.Shape;
import io.dredge.delta.actions.DeltaLogJson;
import io.dredge.delta.actions.LogAction;
import io.dredge.delta.actions.MetadataAction;
import io.dredge.delta.commit.DeltaCommitBuilder;
import io.dredge.delta.commit.DeltaContext;
import io.dredge.delta.files.AddFileStatistics;
import io.dredge.delta.log.DeltaSnapshot;
import io.dredge.delta.schema.DeltaSchema;
import io.dredge.tables.schema.SchemaChangeRules;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The changes of schema and clustering that need no change of the table's protocol. */
public record DeltaEvolution(DeltaContext context) implements Evolvable {
    private static final int MOST_CLUSTERING_COLUMNS = 4;

    @Override
    public Shape shape() {
        DeltaSnapshot head = context.log().head();
        return head.schema().shape(head.clustering());
    }

    @Override
    public Shape changeSchema(List<SchemaChange> changes, boolean dryRun) {
        Function<DeltaSnapshot, MetadataAction> changed = table -> {
            DeltaSchemaEdit edit = new DeltaSchemaEdit(table);
            changes.forEach(edit::apply);
            return edit.metadata();
        };
        Shape planned = new DeltaSchema(changed.apply(context.log().head()))
                .shape(context.log().head().clustering());
        return dryRun
                ? planned
                : commit(table -> new DeltaCommitBuilder("UPDATE SCHEMA", Map.of(), false)
                        .with("metaData", changed.apply(table)));
    }

    @Override
    public Shape partitionBy(List<TransformTerm> fields, boolean dryRun) {
        throw SchemaChangeRules.unsupported(
                "Partition evolution is not available on " + context.ref().id() + ", whose format is delta");
    }

    @Override
    public Shape sortBy(List<SortField> fields, boolean dryRun) {
        DeltaSnapshot head = context.log().head();
        Shape planned = head.schema().shape(clustering(head, fields));
        return dryRun ? planned : commit(table -> clusterBy(clustering(table, fields)));
    }

    private static DeltaCommitBuilder clusterBy(List<TableColumn> columns) {
        List<List<String>> paths =
                columns.stream().map(TableColumn::physicalPath).toList();
        String settings = DeltaLogJson.write(Map.of("clusteringColumns", paths));
        return new DeltaCommitBuilder("CLUSTER BY", Map.of(), false)
                .with("domainMetadata", new LogAction.Domain(DeltaSnapshot.CLUSTERING, settings, false));
    }

    private Shape commit(Function<DeltaSnapshot, DeltaCommitBuilder> drafter) {
        context.commit(false, log -> Optional.of(drafter.apply(log.head())));
        return shape();
    }

    private List<TableColumn> clustering(DeltaSnapshot table, List<SortField> fields) {
        if (!table.protocol().lists("clustering")) {
            throw SchemaChangeRules.unsupported("A sort order is not available on "
                    + context.ref().id() + ": in the format delta, only a table with liquid clustering keeps one");
        }
        List<TableColumn> indexed = new AddFileStatistics(table).columns();
        List<TableColumn> columns = fields.stream()
                .map(field -> {
                    TableColumn column =
                            table.schema().require("fields", field.term().column());
                    if (!field.term().transform().equals(TransformTerm.IDENTITY)
                            || field.descending()
                            || !column.type().isComparable()
                            || column.is(SqlType.BOOLEAN)
                            || !indexed.contains(column)) {
                        throw SchemaChangeRules.invalid(
                                "A table is clustered by plain, ascending columns that have statistics, which '" + field
                                        + "' is not");
                    }
                    return column;
                })
                .distinct()
                .toList();
        if (columns.size() > MOST_CLUSTERING_COLUMNS) {
            throw SchemaChangeRules.invalid("A table is clustered by at most " + MOST_CLUSTERING_COLUMNS + " columns");
        }
        return columns;
    }
}
