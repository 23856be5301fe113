package io.dredge.tables.erasure;

import io.dredge.core.erasure.LeafColumn;
import io.dredge.core.erasure.MatchingType;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import io.dredge.tables.schema.TableSchema;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists the leaf columns of all the schemas that a table has had. */
public final class LeafColumns {
    private LeafColumns() {}

    /** @param blankable is given a leaf, and whether that is or lies in a map's key */
    public static List<LeafColumn> of(
            Stream<? extends TableSchema> newestFirst, BiPredicate<TableColumn, Boolean> blankable) {
        return LeafColumn.across(newestFirst
                .map(schema -> schema.columns().stream()
                        .flatMap(column -> leaves(column, false, blankable))
                        .toList())
                .toList());
    }

    private static Stream<LeafColumn> leaves(
            TableColumn column, boolean inKey, BiPredicate<TableColumn, Boolean> blankable) {
        if (column.isLeaf()) {
            boolean identifying = MatchingType.canIdentify(column.typeName());
            return Stream.of(
                    LeafColumn.of(column.key(), column.dottedName(), identifying, blankable.test(column, inKey)));
        }
        return IntStream.range(0, column.children().size())
                .boxed()
                .flatMap(at ->
                        leaves(column.children().get(at), inKey || (at == 0 && column.is(SqlType.MAP)), blankable));
    }
}
