package io.dredge.delta.schema;

import com.fasterxml.jackson.databind.JsonNode;
import io.dredge.core.compaction.Literal;
import io.dredge.tables.ValueKind;
import java.time.DateTimeException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a part of one.
 *
 * @param path its logical names from the top. A list's element goes by the list's own path.
 * @param physicalPath likewise, as files, statistics and partition values name it
 * @param type a primitive's name, {@code struct}, {@code array} or {@code map}
 * @param repeated it lies in a list or a map
 * @param children a struct's fields, a list's element, or a map's key and value
 */
public record DeltaField(
        List<String> path,
        List<String> physicalPath,
        @Nullable Integer id,
        String type,
        boolean nullable,
        boolean repeated,
        JsonNode metadata,
        List<DeltaField> children) {
    public static final String STRUCT = "struct";
    public static final String ARRAY = "array";
    public static final String MAP = "map";
    private static final Pattern DECIMAL = Pattern.compile("decimal\\(\\s*(\\d{1,3})\\s*,\\s*(\\d{1,3})\\s*\\)");

    public record Decimal(int precision, int scale) {}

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

    static String keyOf(List<String> physicalPath) {
        return String.join(".", physicalPath).toLowerCase(Locale.ROOT);
    }

    /** Where a field outside lists and maps lies in a file. */
    public ColumnPath columnPath() {
        return ColumnPath.get(physicalPath.toArray(String[]::new));
    }

    public boolean is(String typeName) {
        return type.equals(typeName);
    }

    public boolean isLeaf() {
        return !is(STRUCT) && children.isEmpty();
    }

    /** Whether files have anything for it: a column of nothing but nulls is left out of them. */
    public boolean isStored() {
        return isLeaf() ? !is("void") : children.stream().anyMatch(DeltaField::isStored);
    }

    public Stream<DeltaField> withDescendants() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(DeltaField::withDescendants));
    }

    public Optional<Decimal> decimal() {
        return decimalOf(type);
    }

    public static Optional<Decimal> decimalOf(String type) {
        Matcher match = DECIMAL.matcher(type);
        return match.matches()
                ? Optional.of(new Decimal(Integer.parseInt(match.group(1)), Integer.parseInt(match.group(2))))
                : Optional.empty();
    }

    public boolean isWholeNumber() {
        return is("long") || is("integer") || is("short") || is("byte");
    }

    public ValueKind kind() {
        return switch (type) {
            case "boolean" -> ValueKind.BOOLEAN;
            case "float" -> ValueKind.FLOAT;
            case "double" -> ValueKind.DOUBLE;
            case "string" -> ValueKind.TEXT;
            case "date" -> ValueKind.DATE;
            case "timestamp", "timestamp_ntz" -> ValueKind.TIMESTAMP;
            default -> isWholeNumber() || type.startsWith("decimal") ? ValueKind.NUMBER : ValueKind.UNORDERED;
        };
    }

    /** A partition value or a bound as its kind's type, unless the text cannot be read as one. */
    public Optional<Object> parse(String text) {
        try {
            return Optional.of(kind().read(new Literal(text)));
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            return Optional.empty();
        }
    }
}
