package io.dredge.delta.evolution;

import io.dredge.core.evolution.Evolvable;
import io.dredge.core.evolution.SchemaChange;
import io.dredge.core.evolution.SortField;
import io.dredge.core.evolution.Term;
import io.dredge.core.history.Shape;
import io.dredge.delta.commit.Change;
import io.dredge.delta.commit.DeltaContext;
import io.dredge.delta.files.Statistics;
import io.dredge.delta.history.Shapes;
import io.dredge.delta.log.Action;
import io.dredge.delta.log.Json;
import io.dredge.delta.log.Metadata;
import io.dredge.delta.log.Snapshot;
import io.dredge.delta.schema.Field;
import io.dredge.delta.schema.Schema;
import io.dredge.formats.ValueKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The changes of schema and clustering that need no change of the table's protocol. */
public record DeltaEvolution(DeltaContext context) implements Evolvable {
    private static final int MOST_CLUSTERING_COLUMNS = 4;

    @Override
    public Shape shape() {
        Snapshot head = context.log().head();
        return Shapes.of(head.schema(), head.clustering());
    }

    @Override
    public Shape changeSchema(List<SchemaChange> changes, boolean dryRun) {
        Function<Snapshot, Metadata> changed = table -> {
            SchemaEdit edit = new SchemaEdit(table);
            changes.forEach(edit::apply);
            return edit.metadata();
        };
        Shape planned = Shapes.of(
                new Schema(changed.apply(context.log().head())),
                context.log().head().clustering());
        return dryRun
                ? planned
                : commit(table -> new Change("UPDATE SCHEMA", Map.of(), false).with("metaData", changed.apply(table)));
    }

    @Override
    public Shape partitionBy(List<Term> fields, boolean dryRun) {
        throw SchemaEdit.unsupported(
                "Partition evolution is not available on " + context.ref().id() + ", whose format is delta");
    }

    @Override
    public Shape sortBy(List<SortField> fields, boolean dryRun) {
        Shape planned = Shapes.of(
                context.log().head().schema(), clustering(context.log().head(), fields));
        return dryRun
                ? planned
                : commit(table -> {
                    List<List<String>> paths = clustering(table, fields).stream()
                            .map(Field::physicalPath)
                            .toList();
                    return new Change("CLUSTER BY", Map.of(), false)
                            .with(
                                    "domainMetadata",
                                    new Action.Domain(
                                            Snapshot.CLUSTERING,
                                            Json.write(Map.of("clusteringColumns", paths)),
                                            false));
                });
    }

    private Shape commit(Function<Snapshot, Change> drafter) {
        context.commit(false, log -> Optional.of(drafter.apply(log.head())));
        return shape();
    }

    private List<Field> clustering(Snapshot table, List<SortField> fields) {
        if (!table.protocol().lists("clustering")) {
            throw SchemaEdit.unsupported("A sort order is not available on "
                    + context.ref().id() + ": in the format delta, only a table with liquid clustering keeps one");
        }
        List<Field> indexed = new Statistics(table).columns();
        List<Field> columns = fields.stream()
                .map(field -> {
                    Field column = table.schema().require("fields", field.term().column());
                    if (!field.term().transform().equals(Term.IDENTITY)
                            || field.descending()
                            || column.kind() == ValueKind.UNORDERED
                            || column.is("boolean")
                            || !indexed.contains(column)) {
                        throw SchemaEdit.invalid(
                                "A table is clustered by plain, ascending columns that have statistics, which '" + field
                                        + "' is not");
                    }
                    return column;
                })
                .distinct()
                .toList();
        if (columns.size() > MOST_CLUSTERING_COLUMNS) {
            throw SchemaEdit.invalid("A table is clustered by at most " + MOST_CLUSTERING_COLUMNS + " columns");
        }
        return columns;
    }
}
