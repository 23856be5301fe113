package io.dredge.iceberg.compaction;

import io.dredge.tables.filter.RowFilter;
import io.dredge.tables.schema.TableColumn;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.List;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.DateTimeUtil;

/** Turns a {@code where} predicate into a filter on an Iceberg scan, which takes a null for the least value. */
public final class IcebergScanFilter {
    private IcebergScanFilter() {}

    public static Expression of(RowFilter filter) {
        if (filter instanceof RowFilter.Join join) {
            return joined(join.all(), join.parts());
        }
        RowFilter.ColumnTest test = (RowFilter.ColumnTest) filter;
        Operation operation = switch (test.operator()) {
            case IN -> Operation.IN;
            case LESS -> Operation.LT;
            case GREATER -> Operation.GT;
            case IS_NULL -> Operation.IS_NULL;
            case STARTS_WITH -> Operation.STARTS_WITH;
        };
        Operation wanted = test.negated() ? operation.negate() : operation;
        String name = test.column().dottedName();
        return operation == Operation.IS_NULL
                ? Expressions.predicate(wanted, name)
                : Expressions.predicate(
                        wanted,
                        name,
                        test.values().stream()
                                .map(value -> internal(test.column(), value))
                                .toList());
    }

    /** Balanced, since Iceberg walks expressions by recursion. */
    private static Expression joined(boolean all, List<RowFilter> parts) {
        if (parts.isEmpty()) {
            return all ? Expressions.alwaysTrue() : Expressions.alwaysFalse();
        } else if (parts.size() == 1) {
            return of(parts.get(0));
        }
        Expression left = joined(all, parts.subList(0, parts.size() / 2));
        Expression right = joined(all, parts.subList(parts.size() / 2, parts.size()));
        return all ? Expressions.and(left, right) : Expressions.or(left, right);
    }

    /** Iceberg compares only with a constant that the column's type can hold. */
    private static Object internal(TableColumn column, Object value) {
        return RowFilter.constant(column, value, () -> switch (column.type()) {
            case INT, LONG -> ((BigDecimal) value).longValueExact();
            case FLOAT, DOUBLE -> new BigDecimal(value.toString()).doubleValue();
            case DECIMAL ->
                ((BigDecimal) value).setScale(column.decimal().orElseThrow().scale());
            case DATE -> Math.toIntExact(((LocalDate) value).toEpochDay());
            case TIME -> DateTimeUtil.microsFromTime((LocalTime) value);
            // Iceberg reads a number as microseconds, also beside a column of nanoseconds.
            case TIMESTAMP, TIMESTAMPTZ -> DateTimeUtil.microsFromInstant((Instant) value);
            default -> value;
        });
    }
}
