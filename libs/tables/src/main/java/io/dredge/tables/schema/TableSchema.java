package io.dredge.tables.schema;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.evolution.SortField;
import io.dredge.core.history.Shape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A table's columns, in any format. Each adapter converts its own schema to this. */
public class TableSchema {
    private final List<TableColumn> columns;
    private final List<TableColumn> systemColumns;
    private final Map<String, TableColumn> byKey = new HashMap<>();

    /** @param systemColumns those that the format adds to every table. They are shown only when a request names them. */
    public TableSchema(List<TableColumn> columns, List<TableColumn> systemColumns) {
        this.columns = List.copyOf(columns);
        this.systemColumns = List.copyOf(systemColumns);
        fields().forEach(field -> byKey.putIfAbsent(field.key(), field));
    }

    /** The table's own top-level columns. */
    public final List<TableColumn> columns() {
        return columns;
    }

    /** The table's own columns and all their parts, each before its own parts. */
    public final Stream<TableColumn> fields() {
        return columns.stream().flatMap(TableColumn::withDescendants);
    }

    public final Optional<TableColumn> byKey(String key) {
        return Optional.ofNullable(byKey.get(key));
    }

    /** Finds a column by its dotted name as it is spelled, or else in any letter case if that fits only one. */
    public final Optional<TableColumn> find(String name) {
        List<TableColumn> alike = Stream.concat(fields(), systemColumns.stream())
                .filter(field -> field.dottedName().equalsIgnoreCase(name))
                .toList();
        boolean unique = alike.stream().map(TableColumn::dottedName).distinct().count() == 1;
        return alike.stream()
                .filter(field -> unique || field.dottedName().equals(name))
                .findFirst();
    }

    /** The column outside lists and maps that an option of a request names. */
    public final TableColumn require(String option, String name) {
        return find(name)
                .filter(field -> !field.repeated())
                .orElseThrow(() -> new DredgeException(
                        ErrorCode.UNKNOWN_COLUMN,
                        "Option '" + option + "': the table has no column '" + name
                                + "' outside lists and maps: choose from "
                                + columns.stream().map(TableColumn::name).toList()));
    }

    public final Shape shape(List<String> partitioning, List<SortField> sortOrder) {
        return new Shape(
                columns.stream().map(TableColumn::shape).toList(),
                partitioning,
                sortOrder.stream().map(SortField::toString).toList());
    }
}
