package io.dredge.tables.schema;

import com.fasterxml.jackson.databind.JsonNode;
import io.dredge.core.history.Shape;
import java.time.DateTimeException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table in any format, or a part of one.
 *
 * @param path its names from the top. A list's element has the list's own path, and a map's parts end in {@code key}
 *     and {@code value}.
 * @param physicalPath likewise, as files name it. Iceberg's files know a column by its id, so there it is only that.
 * @param typeName {@code struct}, {@code list}, {@code map}, or a primitive as users write it: {@code decimal(9,2)}
 * @param repeated it lies in a list or a map
 * @param metadata what else the format says of it, which only its adapter reads
 * @param children a struct's fields, a list's element, or a map's key and value
 */
public record TableColumn(
        List<String> path,
        List<String> physicalPath,
        @Nullable Integer id,
        SqlType type,
        String typeName,
        boolean nullable,
        boolean repeated,
        @Nullable String comment,
        JsonNode metadata,
        List<TableColumn> children) {

    public static List<String> below(List<String> path, String name) {
        return Stream.concat(path.stream(), Stream.of(name)).toList();
    }

    public static String keyOf(List<String> physicalPath) {
        return String.join(".", physicalPath).toLowerCase(Locale.ROOT);
    }

    public String name() {
        return path.get(path.size() - 1);
    }

    public String dottedName() {
        return String.join(".", path);
    }

    public String physicalName() {
        return physicalPath.get(physicalPath.size() - 1);
    }

    /** Stays the same through renames. */
    public String key() {
        return keyOf(physicalPath);
    }

    /** Where a column outside lists and maps lies in a file that knows it by name. */
    public ColumnPath columnPath() {
        return ColumnPath.get(physicalPath.toArray(String[]::new));
    }

    public boolean is(SqlType other) {
        return type == other;
    }

    public boolean isLeaf() {
        return !is(SqlType.STRUCT) && children.isEmpty();
    }

    /** Whether files have anything for it: a column of nothing but nulls is left out of them. */
    public boolean isStored() {
        return isLeaf() ? !is(SqlType.VOID) : children.stream().anyMatch(TableColumn::isStored);
    }

    public Optional<DecimalDigits> decimal() {
        return DecimalDigits.parse(typeName);
    }

    public Stream<TableColumn> withDescendants() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(TableColumn::withDescendants));
    }

    /** A partition value or a bound as {@link SqlType#read} gives it, unless the text cannot be read as one. */
    public Optional<Object> parse(String text) {
        try {
            return Optional.of(type.read(text));
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            return Optional.empty();
        }
    }

    /** The type with its parts, as the routes that change a schema take it: {@code map<string,list<int>>}. */
    public String fullTypeName() {
        return isLeaf()
                ? typeName
                : children.stream()
                        .map(part -> (is(SqlType.STRUCT) ? part.name() + ":" : "") + part.fullTypeName())
                        .collect(Collectors.joining(",", typeName + "<", ">"));
    }

    public Shape.Column shape() {
        return new Shape.Column(dottedName(), fullTypeName(), !nullable, comment);
    }
}
