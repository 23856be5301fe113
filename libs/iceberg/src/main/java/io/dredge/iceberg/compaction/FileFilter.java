package io.dredge.iceberg.compaction;

import static java.util.Objects.requireNonNull;

import io.dredge.core.compaction.Condition;
import io.dredge.core.compaction.Literal;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.schema.IcebergColumns;
import io.dredge.tables.filter.SqlCondition;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import io.dredge.tables.schema.TableSchema;
import java.time.LocalTime;
import java.util.List;
import java.util.UUID;
import java.util.function.BinaryOperator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Turns the {@code where} option into a filter on an Iceberg scan. */
public record FileFilter(Schema schema, TableSchema columns) {
    public FileFilter(Schema schema) {
        this(schema, IcebergColumns.of(schema));
    }

    public Expression parse(@Nullable String where) {
        return where == null ? Expressions.alwaysTrue() : expression(SqlCondition.parse(where));
    }

    private Expression expression(Condition condition) {
        if (condition instanceof Condition.All all) {
            return joined(all.parts(), Expressions::and, Expressions.alwaysTrue());
        } else if (condition instanceof Condition.Any any) {
            return joined(any.parts(), Expressions::or, Expressions.alwaysFalse());
        } else if (condition instanceof Condition.Not not) {
            return Expressions.not(expression(not.part()));
        } else if (condition instanceof Condition.IsNull test) {
            return Expressions.isNull(column(test.column()).dottedName());
        } else if (condition instanceof Condition.In in) {
            TableColumn column = column(in.column());
            return Expressions.predicate(
                    Expression.Operation.IN,
                    column.dottedName(),
                    in.values().stream().map(value -> value(column, value)).toList());
        } else if (condition instanceof Condition.StartsWith prefix) {
            TableColumn column = column(prefix.column());
            if (!column.is(SqlType.STRING)) {
                throw unfit(column, "matched with LIKE");
            }
            return Expressions.startsWith(column.dottedName(), prefix.prefix());
        }
        Condition.Compare compare = (Condition.Compare) condition;
        TableColumn column = column(compare.column());
        Expression.Operation operation = switch (compare.operator()) {
            case EQUAL -> Expression.Operation.EQ;
            case NOT_EQUAL -> Expression.Operation.NOT_EQ;
            case LESS -> Expression.Operation.LT;
            case AT_MOST -> Expression.Operation.LT_EQ;
            case GREATER -> Expression.Operation.GT;
            case AT_LEAST -> Expression.Operation.GT_EQ;
        };
        return Expressions.predicate(operation, column.dottedName(), List.of(value(column, compare.value())));
    }

    /** Balanced, since Iceberg walks expressions by recursion. */
    private Expression joined(List<Condition> parts, BinaryOperator<Expression> join, Expression ofNone) {
        if (parts.size() <= 1) {
            return parts.isEmpty() ? ofNone : expression(parts.get(0));
        }
        int half = parts.size() / 2;
        return join.apply(
                joined(parts.subList(0, half), join, ofNone), joined(parts.subList(half, parts.size()), join, ofNone));
    }

    private TableColumn column(String name) {
        return columns.require("where", name);
    }

    private Object value(TableColumn column, Literal literal) {
        Type type = schema.findType(requireNonNull(column.id()));
        return literal.as(
                "a value of column " + column.dottedName() + ", which is a " + type,
                constant -> switch (type.typeId()) {
                    case BOOLEAN -> constant.bool();
                    case INTEGER, LONG -> constant.number().longValueExact();
                    case FLOAT, DOUBLE -> constant.number().doubleValue();
                    case DECIMAL -> constant.number().setScale(((DecimalType) type).scale());
                    case STRING -> constant.text();
                    case UUID -> UUID.fromString(constant.text());
                    case DATE -> Math.toIntExact(constant.date().toEpochDay());
                    case TIME -> DateTimeUtil.microsFromTime(LocalTime.parse(constant.text()));
                    // Iceberg reads a number as microseconds, also beside a column of nanoseconds.
                    case TIMESTAMP, TIMESTAMP_NANO -> DateTimeUtil.microsFromInstant(constant.instant());
                    default -> throw unfit(column, "compared");
                });
    }

    private static DredgeException unfit(TableColumn column, String use) {
        return new DredgeException(
                ErrorCode.INVALID_OPTION,
                "Option 'where': column " + column.dottedName() + " is a " + column.fullTypeName()
                        + ", which cannot be " + use);
    }
}
