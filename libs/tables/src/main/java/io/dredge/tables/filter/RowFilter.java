package io.dredge.tables.filter;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.tables.schema.TableColumn;
import io.dredge.tables.schema.TableSchema;
import java.time.DateTimeException;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@code where} predicate on a table's columns, with SQL's meaning. It picks files by their bounds, and is exact on a
 * row, whose ranges are single values.
 */
public sealed interface RowFilter {
    /**
     * @param where null matches everything
     * @param schema is not asked if there is no predicate, since a new table may have none
     */
    static RowFilter parse(@Nullable String where, Supplier<TableSchema> schema) {
        return where == null ? new Join(true, List.of()) : new RowFilterParser(schema.get()).parse(where);
    }

    /** Converts a constant, or refuses it as not being a value of the column. */
    static Object constant(TableColumn column, Object written, Supplier<Object> conversion) {
        try {
            return conversion.get();
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw new DredgeException(
                    ErrorCode.INVALID_OPTION,
                    "Option 'where': '" + written + "' is not a value of column " + column.dottedName()
                            + ", which is a " + column.fullTypeName(),
                    e);
        }
    }

    /** False only if no row within the ranges can make the predicate true. */
    boolean mayMatch(Function<TableColumn, ValueRange> ranges);

    /** A test of a null is neither true nor false, so a negation is pushed down to the tests. */
    RowFilter negate();

    Stream<TableColumn> columns();

    /** An AND if {@code all} parts must match, and otherwise an OR. */
    record Join(boolean all, List<RowFilter> parts) implements RowFilter {
        @Override
        public boolean mayMatch(Function<TableColumn, ValueRange> ranges) {
            return all
                    ? parts.stream().allMatch(part -> part.mayMatch(ranges))
                    : parts.stream().anyMatch(part -> part.mayMatch(ranges));
        }

        @Override
        public RowFilter negate() {
            return new Join(!all, parts.stream().map(RowFilter::negate).toList());
        }

        @Override
        public Stream<TableColumn> columns() {
            return parts.stream().flatMap(RowFilter::columns);
        }
    }

    enum Operator {
        IN,
        LESS,
        GREATER,
        IS_NULL,
        STARTS_WITH
    }

    /** @param values as {@link SqlType#read} gives them */
    record ColumnTest(TableColumn column, Operator operator, boolean negated, List<Object> values)
            implements RowFilter {
        @Override
        public boolean mayMatch(Function<TableColumn, ValueRange> ranges) {
            ValueRange range = ranges.apply(column);
            if (operator == Operator.IS_NULL) {
                return negated ? range.values() : range.nulls();
            }
            return range.values()
                    && (negated
                            ? values.stream().noneMatch(value -> holdsForAll(range, value))
                            : values.stream().anyMatch(value -> mayHold(range, value)));
        }

        @Override
        public RowFilter negate() {
            return new ColumnTest(column, operator, !negated, values);
        }

        @Override
        public Stream<TableColumn> columns() {
            return Stream.of(column);
        }

        private boolean mayHold(ValueRange range, Object value) {
            return switch (operator) {
                case LESS -> lower(range, value) < 0;
                case GREATER -> upper(range, value) > 0;
                default ->
                    (lower(range, value) <= 0 && upper(range, value) >= 0)
                            || (operator == Operator.STARTS_WITH && startsWith(range.lower(), value));
            };
        }

        private boolean holdsForAll(ValueRange range, Object value) {
            return switch (operator) {
                case LESS -> upper(range, value) < 0;
                case GREATER -> lower(range, value) > 0;
                case STARTS_WITH -> startsWith(range.lower(), value) && startsWith(range.upper(), value);
                default -> lower(range, value) == 0 && upper(range, value) == 0;
            };
        }

        /** Compares the lower bound with the value. One that is unknown lies below every value. */
        private int lower(ValueRange range, Object value) {
            return range.lower() == null ? -1 : column.type().compare(range.lower(), value);
        }

        private int upper(ValueRange range, Object value) {
            return range.upper() == null ? 1 : column.type().compare(range.upper(), value);
        }

        private static boolean startsWith(@Nullable Object bound, Object prefix) {
            return bound instanceof String text && text.startsWith((String) prefix);
        }
    }
}
