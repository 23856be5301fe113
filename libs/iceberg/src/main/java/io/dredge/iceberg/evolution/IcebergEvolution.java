package io.dredge.iceberg.evolution;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.evolution.Evolvable;
import io.dredge.core.evolution.SchemaChange;
import io.dredge.core.evolution.SortField;
import io.dredge.core.evolution.TransformTerm;
import io.dredge.core.evolution.TypeName;
import io.dredge.core.history.Shape;
import io.dredge.iceberg.catalog.IcebergCommits;
import io.dredge.iceberg.catalog.IcebergContext;
import io.dredge.iceberg.schema.IcebergColumns;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.ReplaceSortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.UnboundTerm;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

public record IcebergEvolution(IcebergContext context) implements Evolvable {
    @Override
    public Shape shape() {
        return shape(context.table());
    }

    @Override
    public Shape changeSchema(List<SchemaChange> changes, boolean dryRun) {
        // One update each, so that a change can name a column that the one before it added or renamed.
        return evolve(
                dryRun,
                transaction -> changes.forEach(change -> {
                    apply(change, transaction.updateSchema()).commit();
                    NameMappingGuard.requireKept(context.table(), transaction.table());
                }));
    }

    @Override
    public Shape partitionBy(List<TransformTerm> fields, boolean dryRun) {
        return evolve(dryRun, transaction -> {
            PartitionSpec spec = transaction.table().spec();
            UpdatePartitionSpec update = transaction.updateSpec();
            List<PartitionField> present = IcebergColumns.live(spec);
            present.stream()
                    .filter(field -> !fields.contains(IcebergColumns.term(spec, field)))
                    .forEach(field -> update.removeField(field.name()));
            fields.stream()
                    .filter(term -> present.stream()
                            .noneMatch(field -> IcebergColumns.term(spec, field).equals(term)))
                    .forEach(term -> update.addField(unbound(term)));
            update.commit();
        });
    }

    @Override
    public Shape sortBy(List<SortField> fields, boolean dryRun) {
        return evolve(dryRun, transaction -> {
            ReplaceSortOrder order = transaction.replaceSortOrder();
            for (SortField field : fields) {
                NullOrder nulls = field.nullsFirst() ? NullOrder.NULLS_FIRST : NullOrder.NULLS_LAST;
                order = field.descending()
                        ? order.desc(unbound(field.term()), nulls)
                        : order.asc(unbound(field.term()), nulls);
            }
            order.commit();
        });
    }

    private Shape evolve(boolean dryRun, Consumer<Transaction> change) {
        Shape result = shape(staged(change).table());
        if (!dryRun) {
            IcebergCommits.requested(
                    () -> context.backend().inNextTurn(() -> staged(change).commitTransaction()));
        }
        return result;
    }

    private Transaction staged(Consumer<Transaction> change) {
        Transaction transaction = context.table().newTransaction();
        try {
            change.accept(transaction);
        } catch (IllegalArgumentException | IllegalStateException | ValidationException e) {
            throw new DredgeException(ErrorCode.INVALID_REQUEST, String.valueOf(e.getMessage()), e);
        }
        return transaction;
    }

    private static Shape shape(Table table) {
        return IcebergColumns.shape(table.schema(), table.spec(), table.sortOrder());
    }

    private static UpdateSchema apply(SchemaChange change, UpdateSchema update) {
        String column = change.column();
        int dot = column.lastIndexOf('.');
        return switch (change.action()) {
            case ADD ->
                update.addColumn(
                        dot < 0 ? null : column.substring(0, dot),
                        column.substring(dot + 1),
                        type(change.parsedType(), new AtomicInteger()),
                        change.comment());
            case DROP -> update.deleteColumn(column);
            case RENAME -> update.renameColumn(column, change.newName());
            case WIDEN ->
                update.updateColumn(
                        column, Types.fromPrimitiveString(change.parsedType().name()));
            case MAKE_OPTIONAL -> update.makeColumnOptional(column);
            case COMMENT -> update.updateColumnDoc(column, change.comment());
        };
    }

    /** The ids only have to differ: Iceberg assigns the real ones. */
    private static Type type(TypeName type, AtomicInteger ids) {
        List<Types.NestedField> fields = type.fields().entrySet().stream()
                .map(field ->
                        Types.NestedField.optional(ids.incrementAndGet(), field.getKey(), type(field.getValue(), ids)))
                .toList();
        return switch (fields.isEmpty() ? "" : type.name()) {
            case "struct" -> Types.StructType.of(fields);
            case "list" ->
                Types.ListType.ofOptional(fields.get(0).fieldId(), fields.get(0).type());
            case "map" ->
                Types.MapType.ofOptional(
                        fields.get(0).fieldId(),
                        fields.get(1).fieldId(),
                        fields.get(0).type(),
                        fields.get(1).type());
            default -> Types.fromTypeName(type.name());
        };
    }

    private static UnboundTerm<?> unbound(TransformTerm term) {
        String name = IcebergColumns.transformName(term);
        return name.equals(TransformTerm.IDENTITY)
                ? Expressions.ref(term.column())
                : Expressions.transform(term.column(), Transforms.fromString(name));
    }
}
