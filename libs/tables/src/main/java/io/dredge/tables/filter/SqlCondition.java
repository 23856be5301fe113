package io.dredge.tables.filter;

import io.dredge.core.compaction.Condition;
import io.dredge.core.compaction.Condition.Operator;
import io.dredge.core.compaction.Literal;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.TokenMgrException;
import net.sf.jsqlparser.schema.Column;

/** Parses the {@code where} option. */
public final class SqlCondition {
    private static final int DEEPEST = 16;
    private static final int QUOTED = 200;
    private static final Map<String, Operator> OPERATORS = Map.of(
            "=", Operator.EQUAL,
            "<>", Operator.NOT_EQUAL,
            "!=", Operator.NOT_EQUAL,
            "<", Operator.LESS,
            "<=", Operator.AT_MOST,
            ">", Operator.GREATER,
            ">=", Operator.AT_LEAST);

    private SqlCondition() {}

    public static Condition parse(String sql) {
        if (sql.isBlank()) {
            throw invalid("it is empty; leave it out to choose from all files");
        }
        if (CCJSqlParserUtil.getNestingDepth(sql) > DEEPEST) {
            throw invalid("its brackets nest deeper than the limit of " + DEEPEST);
        }
        try {
            CCJSqlParser parser = CCJSqlParserUtil.newParser(sql).withAllowComplexParsing(false);
            Expression parsed = parser.Expression();
            if (parser.getNextToken().kind != CCJSqlParserConstants.EOF) {
                throw invalid("unexpected '" + parser.token.image + "' at column " + parser.token.beginColumn);
            }
            return condition(parsed);
        } catch (ParseException | TokenMgrException e) {
            throw invalid("it is not a SQL predicate: "
                    + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        } catch (StackOverflowError e) {
            throw invalid("it nests too deeply");
        }
    }

    private static Condition condition(Expression sql) {
        if (sql instanceof ParenthesedExpressionList<?> list && list.size() == 1) {
            return condition(list.get(0));
        } else if (sql instanceof AndExpression and) {
            return new Condition.All(chain(and));
        } else if (sql instanceof OrExpression or) {
            return new Condition.Any(chain(or));
        } else if (sql instanceof NotExpression not) {
            return new Condition.Not(condition(not.getExpression()));
        } else if (sql instanceof ComparisonOperator comparison) {
            return comparison(comparison);
        } else if (sql instanceof IsNullExpression test) {
            return negated(test.isNot() || test.isUseNotNull(), new Condition.IsNull(column(test.getLeftExpression())));
        } else if (sql instanceof Between range) {
            String column = column(range.getLeftExpression());
            return negated(
                    range.isNot(),
                    new Condition.All(List.of(
                            new Condition.Compare(
                                    column, Operator.AT_LEAST, literal(range.getBetweenExpressionStart())),
                            new Condition.Compare(
                                    column, Operator.AT_MOST, literal(range.getBetweenExpressionEnd())))));
        } else if (sql instanceof InExpression in
                && in.getRightExpression() instanceof ParenthesedExpressionList<?> list) {
            List<Literal> values = list.stream().map(SqlCondition::literal).toList();
            return negated(in.isNot(), new Condition.In(column(in.getLeftExpression()), values));
        } else if (sql instanceof LikeExpression like) {
            return negated(like.isNot(), prefix(like));
        } else if (sql instanceof BooleanValue constant) {
            return constant.getValue() ? new Condition.All(List.of()) : new Condition.Any(List.of());
        } else if (sql instanceof Column) {
            return new Condition.Compare(column(sql), Operator.EQUAL, new Literal("true"));
        }
        throw unsupported(sql);
    }

    /** A long chain of one operator is a deep tree, so it is walked without recursion. */
    private static List<Condition> chain(BinaryExpression top) {
        List<Condition> parts = new ArrayList<>();
        Deque<Expression> open = new ArrayDeque<>(List.of(top));
        while (!open.isEmpty()) {
            Expression next = open.pop();
            if (next.getClass() == top.getClass()) {
                open.push(((BinaryExpression) next).getRightExpression());
                open.push(((BinaryExpression) next).getLeftExpression());
            } else {
                parts.add(condition(next));
            }
        }
        return parts;
    }

    private static Condition comparison(ComparisonOperator sql) {
        Operator operator = OPERATORS.get(sql.getStringExpression());
        if (operator == null) {
            throw unsupported(sql);
        }
        Expression left = sql.getLeftExpression();
        Expression right = sql.getRightExpression();
        return right instanceof Column && !(left instanceof Column)
                ? new Condition.Compare(column(right), operator.mirrored(), literal(left))
                : new Condition.Compare(column(left), operator, literal(right));
    }

    private static Condition prefix(LikeExpression sql) {
        String pattern = literal(sql.getRightExpression()).text();
        if (sql.getLikeKeyWord() != LikeExpression.KeyWord.LIKE
                || sql.getEscape() != null
                || !pattern.matches("[^%_\\\\]*%")) {
            throw invalid(shown(sql) + " cannot pick files: LIKE takes a plain prefix, as in 'abc%'");
        }
        return new Condition.StartsWith(column(sql.getLeftExpression()), pattern.substring(0, pattern.length() - 1));
    }

    private static String column(Expression sql) {
        if (sql instanceof Column column && column.getArrayConstructor() == null) {
            return column.getFullyQualifiedName().replaceAll("[`\"]", "");
        }
        throw invalid(shown(sql) + " is not a column");
    }

    private static Literal literal(Expression sql) {
        if (sql instanceof StringValue text) {
            return new Literal(text.getValue().replace("''", "'"));
        } else if (sql instanceof LongValue || sql instanceof DoubleValue || sql instanceof BooleanValue) {
            return new Literal(sql.toString());
        } else if (sql instanceof SignedExpression signed && signed.getSign() != '~') {
            return new Literal(
                    signed.getSign() + literal(signed.getExpression()).text());
        } else if (sql instanceof CastExpression cast && cast.isImplicitCast()) {
            return literal(cast.getLeftExpression());
        } else if (sql instanceof DateTimeLiteralExpression time) {
            return new Literal(time.getValue().replace("'", ""));
        } else if (sql instanceof Column && sql.toString().matches("\"[^\"]*\"")) {
            // Spark writes text in double quotes too.
            return new Literal(column(sql));
        }
        throw invalid(shown(sql) + " is not a constant");
    }

    private static Condition negated(boolean not, Condition condition) {
        return not ? new Condition.Not(condition) : condition;
    }

    private static DredgeException unsupported(Expression sql) {
        return invalid(shown(sql) + " cannot pick files: compare columns with constants, using = <> < <= > >=, IN,"
                + " BETWEEN, LIKE, IS NULL, AND, OR and NOT");
    }

    private static String shown(Expression sql) {
        String text = sql.toString();
        return text.length() > QUOTED ? text.substring(0, QUOTED) + "..." : text;
    }

    private static DredgeException invalid(String message) {
        return new DredgeException(ErrorCode.INVALID_OPTION, "Option 'where': " + message);
    }
}
