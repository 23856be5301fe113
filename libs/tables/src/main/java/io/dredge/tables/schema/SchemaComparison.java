package io.dredge.tables.schema;

import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** Whether files of an earlier schema read as they did then, under the present one. A format adds its own rules. */
public abstract class SchemaComparison {
    /** Whether readers pass over a column that a file has and the table does not. */
    protected abstract boolean skipsDroppedColumns();

    /** Whether the rows of earlier files are valid although they lack this column. */
    protected abstract boolean mayLack(TableColumn added);

    /**
     * Whether readers convert the earlier type to the present one.
     *
     * @param owner the nearest field of a struct, which is the column itself unless that is a part of a list or map
     * @param place the way from there, such as {@code value, element}
     */
    protected abstract boolean isWidened(TableColumn old, TableColumn column, TableColumn owner, List<String> place);

    /** Whether readers would find an earlier column's values under this new one. */
    protected boolean takesOverValues(TableColumn added) {
        return false;
    }

    /** What else has happened to a column that earlier files do not survive, such as {@code has another id}. */
    protected Optional<String> otherChange(TableColumn old, TableColumn column) {
        return Optional.empty();
    }

    /** Why files with the earlier columns do not read as they did, if there is a reason. */
    protected final Optional<String> compare(List<TableColumn> earlier, List<TableColumn> present) {
        return compareParts(earlier, present, (old, column) -> compareColumn(old, column, column, List.of()));
    }

    private Optional<String> compareParts(
            List<TableColumn> earlier,
            List<TableColumn> present,
            BiFunction<TableColumn, TableColumn, Optional<String>> kept) {
        List<TableColumn> gone =
                earlier.stream().filter(old -> sameIn(present, old).isEmpty()).toList();
        if (!gone.isEmpty() && (!skipsDroppedColumns() || gone.size() == earlier.size())) {
            return about(gone.get(0), "is gone");
        }
        return present.stream()
                .flatMap(
                        column -> sameIn(earlier, column)
                                .map(old -> kept.apply(old, column))
                                .orElseGet(() -> checkAdded(column, gone))
                                .stream())
                .findFirst();
    }

    private Optional<String> checkAdded(TableColumn added, List<TableColumn> gone) {
        if (takesOverValues(added) || gone.stream().anyMatch(old -> old.name().equalsIgnoreCase(added.name()))) {
            return about(added, "was replaced by a new one");
        }
        return mayLack(added) ? Optional.empty() : about(added, "is new and must have a value");
    }

    private Optional<String> compareColumn(TableColumn old, TableColumn column, TableColumn owner, List<String> place) {
        Optional<String> other = otherChange(old, column);
        if (other.isPresent()) {
            return about(column, other.get());
        } else if (old.nullable() && !column.nullable()) {
            return about(column, "may no longer hold nulls");
        } else if (!old.typeName().equals(column.typeName())) {
            return old.is(SqlType.VOID) || isWidened(old, column, owner, place)
                    ? Optional.empty()
                    : about(column, "has changed from " + old.fullTypeName() + " to " + column.fullTypeName());
        } else if (column.is(SqlType.STRUCT)) {
            return compare(old.children(), column.children());
        }
        return compareParts(
                old.children(),
                column.children(),
                (then, now) -> compareColumn(
                        then, now, owner, TableColumn.below(place, column.is(SqlType.LIST) ? "element" : now.name())));
    }

    private static Optional<TableColumn> sameIn(List<TableColumn> columns, TableColumn wanted) {
        return columns.stream()
                .filter(column -> column.physicalName().equals(wanted.physicalName()))
                .findFirst();
    }

    private static Optional<String> about(TableColumn column, String change) {
        return Optional.of("column " + column.dottedName() + " " + change);
    }
}
