package io.dredge.tables.preview;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.dredge.core.history.PreviewQuery;
import io.dredge.tables.filter.RowFilter;
import io.dredge.tables.filter.ValueRange;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import io.dredge.tables.schema.TableSchema;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the first rows of a version that match a predicate. An adapter only supplies rows. Values get one JSON form in
 * every format: decimals and times as text, and bytes in Base64.
 */
public abstract class BasePreview {
    private static final long MOST_CHARACTERS = 8_000_000;

    private final TableSchema schema;
    private final PreviewQuery request;
    /** For each column that is shown or tested, the columns on the way to it from the top. */
    private final Map<List<String>, List<TableColumn>> paths = new LinkedHashMap<>();

    private final List<List<@Nullable Object>> rows = new ArrayList<>();
    private long characters;

    protected BasePreview(TableSchema schema, PreviewQuery request) {
        this.schema = schema;
        this.request = request;
    }

    /**
     * Supplies rows, with deletes applied, until the consumer returns false.
     *
     * @param columns the top-level columns that are needed
     * @param filter may be used to skip files. The rows are tested anyway.
     */
    protected abstract void scan(List<TableColumn> columns, RowFilter filter, Predicate<Object> more);

    /** A field's value in a row or a struct. A list is a {@link Collection}, and a map is a {@link Map}. */
    protected @Nullable Object valueIn(Object struct, TableColumn field) {
        return ((Map<?, ?>) struct).get(field.physicalName());
    }

    /** The text of a value for which JSON has no type. */
    protected String textOf(Object value, TableColumn column) {
        return value.toString();
    }

    public final PreviewQuery.Rows read() {
        List<TableColumn> shown = request.columns().isEmpty()
                ? schema.columns()
                : request.columns().stream()
                        .distinct()
                        .map(name -> schema.require("columns", name))
                        .toList();
        RowFilter filter = RowFilter.parse(request.where(), () -> schema);
        Stream.concat(shown.stream(), filter.columns())
                .forEach(column -> paths.computeIfAbsent(column.path(), path -> pathTo(column)));
        scan(paths.values().stream().map(path -> path.get(0)).distinct().toList(), filter, row -> {
            if (!isFull() && filter.mayMatch(column -> rangeOf(valueAt(row, column), column.type()))) {
                List<@Nullable Object> values = shown.stream()
                        .<@Nullable Object>map(column -> json(valueAt(row, column), column))
                        .toList();
                characters += values.toString().length();
                rows.add(values);
            }
            return !isFull();
        });
        return new PreviewQuery.Rows(shown.stream().map(TableColumn::shape).toList(), rows, isFull());
    }

    protected final boolean isFull() {
        return rows.size() >= request.limit() || characters >= MOST_CHARACTERS;
    }

    private List<TableColumn> pathTo(TableColumn column) {
        List<TableColumn> steps = new ArrayList<>();
        for (String name : column.path().subList(0, column.path().size() - 1)) {
            List<TableColumn> siblings = steps.isEmpty()
                    ? schema.columns()
                    : steps.get(steps.size() - 1).children();
            steps.add(siblings.stream()
                    .filter(field -> field.name().equals(name))
                    .findFirst()
                    .orElseThrow());
        }
        steps.add(column);
        return steps;
    }

    private @Nullable Object valueAt(Object row, TableColumn column) {
        Object value = row;
        for (TableColumn step : requireNonNull(paths.get(column.path()))) {
            value = value == null ? null : valueIn(value, step);
        }
        return value;
    }

    private static ValueRange rangeOf(@Nullable Object value, SqlType type) {
        if (type.isWholeNumber() && value instanceof Number number) {
            return ValueRange.of(BigDecimal.valueOf(number.longValue()));
        } else if (value instanceof LocalDateTime time) {
            return ValueRange.of(time.toInstant(ZoneOffset.UTC));
        } else if (value instanceof OffsetDateTime time) {
            return ValueRange.of(time.toInstant());
        } else if (value instanceof CharSequence text) {
            // A partition value that cannot be read as its column's type comes as text.
            return type == SqlType.STRING ? ValueRange.of(text.toString()) : new ValueRange(null, null, false, true);
        }
        return ValueRange.of(value);
    }

    private @Nullable Object json(@Nullable Object value, TableColumn column) {
        if (value == null || value instanceof Boolean) {
            return value;
        } else if (column.is(SqlType.STRUCT)) {
            Map<String, @Nullable Object> object = new LinkedHashMap<>();
            column.children().forEach(field -> object.put(field.name(), json(valueIn(value, field), field)));
            return object;
        } else if (value instanceof Map<?, ?> map) {
            Map<String, @Nullable Object> object = new LinkedHashMap<>();
            map.forEach((key, entry) ->
                    object.put(String.valueOf(json(key, part(column, 0))), json(entry, part(column, 1))));
            return object;
        } else if (value instanceof Collection<?> elements) {
            return elements.stream()
                    .<@Nullable Object>map(element -> json(element, part(column, 0)))
                    .toList();
        } else if (value instanceof ByteBuffer buffer) {
            return US_ASCII.decode(Base64.getEncoder().encode(buffer.duplicate()))
                    .toString();
        } else if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        } else if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value instanceof Number ? value : textOf(value, column);
    }

    /** A variant's value can have parts although its column has none. */
    private static TableColumn part(TableColumn column, int index) {
        return column.isLeaf() ? column : column.children().get(index);
    }
}
