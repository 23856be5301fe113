package io.dredge.tables.filter;

import io.dredge.core.compaction.Condition;
import io.dredge.core.compaction.Condition.Operator;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.tables.schema.TableColumn;
import io.dredge.tables.schema.ValueKind;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A {@code where} predicate with SQL's meaning. It picks files by their bounds, and is exact on a row, whose ranges are
 * single values.
 */
@FunctionalInterface
public interface RangeFilter {
    /** False only if no row within the ranges can make the predicate true. */
    boolean mayMatch(Function<TableColumn, ValueRange> ranges);

    /**
     * @param where null matches everything
     * @param columns finds a column by name, or refuses the name
     */
    static RangeFilter parse(@Nullable String where, Function<String, TableColumn> columns) {
        return where == null ? ranges -> true : of(SqlCondition.parse(where), true, columns);
    }

    /** A test of a null is neither true nor false, so negation is pushed down to the tests as {@code wanted}. */
    private static RangeFilter of(Condition condition, boolean wanted, Function<String, TableColumn> columns) {
        if (condition instanceof Condition.Not not) {
            return of(not.part(), !wanted, columns);
        } else if (condition instanceof Condition.All all) {
            return joined(
                    all.parts().stream().map(part -> of(part, wanted, columns)).toList(), wanted);
        } else if (condition instanceof Condition.Any any) {
            return joined(
                    any.parts().stream().map(part -> of(part, wanted, columns)).toList(), !wanted);
        } else if (condition instanceof Condition.In in) {
            List<Condition> each = in.values().stream()
                    .<Condition>map(value -> new Condition.Compare(in.column(), Operator.EQUAL, value))
                    .toList();
            return of(new Condition.Any(each), wanted, columns);
        } else if (condition instanceof Condition.IsNull test) {
            TableColumn column = columns.apply(test.column());
            return ranges ->
                    wanted ? ranges.apply(column).nulls() : ranges.apply(column).values();
        } else if (condition instanceof Condition.StartsWith test) {
            TableColumn column = columns.apply(test.column());
            if (column.kind() != ValueKind.TEXT) {
                throw new DredgeException(
                        ErrorCode.INVALID_OPTION,
                        "Option 'where': column " + test.column() + " is not text, so it cannot be matched with LIKE");
            }
            return ranges -> mayStartWith(ranges.apply(column), test.prefix(), wanted);
        }
        Condition.Compare test = (Condition.Compare) condition;
        TableColumn column = columns.apply(test.column());
        ValueKind kind = column.kind();
        Object value = test.value().as("a value of column " + test.column(), kind::read);
        Operator operator = wanted ? test.operator() : negated(test.operator());
        return ranges -> mayCompare(ranges.apply(column), kind, operator, value);
    }

    private static RangeFilter joined(List<RangeFilter> parts, boolean all) {
        return ranges -> all
                ? parts.stream().allMatch(part -> part.mayMatch(ranges))
                : parts.stream().anyMatch(part -> part.mayMatch(ranges));
    }

    private static boolean mayCompare(ValueRange range, ValueKind kind, Operator operator, Object value) {
        int lower = range.lower() == null ? -1 : kind.compare(range.lower(), value);
        int upper = range.upper() == null ? 1 : kind.compare(range.upper(), value);
        return range.values()
                && switch (operator) {
                    case EQUAL -> lower <= 0 && upper >= 0;
                    case NOT_EQUAL -> lower != 0 || upper != 0;
                    case LESS -> lower < 0;
                    case AT_MOST -> lower <= 0;
                    case GREATER -> upper > 0;
                    case AT_LEAST -> upper >= 0;
                };
    }

    private static boolean mayStartWith(ValueRange range, String prefix, boolean wanted) {
        boolean lowerStarts = range.lower() instanceof String lower && lower.startsWith(prefix);
        boolean upperStarts = range.upper() instanceof String upper && upper.startsWith(prefix);
        if (!wanted) {
            return range.values() && !(lowerStarts && upperStarts);
        }
        return lowerStarts || mayCompare(range, ValueKind.TEXT, Operator.EQUAL, prefix);
    }

    private static Operator negated(Operator operator) {
        return switch (operator) {
            case EQUAL -> Operator.NOT_EQUAL;
            case NOT_EQUAL -> Operator.EQUAL;
            case LESS -> Operator.AT_LEAST;
            case AT_MOST -> Operator.GREATER;
            case GREATER -> Operator.AT_MOST;
            case AT_LEAST -> Operator.LESS;
        };
    }
}
