package io.dredge.benchmarks.compaction;

import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** What a compaction is asked to do, in Dredge's words and in Spark's. The last four are for {@code lineitem}. */
enum Work {
    BINPACK,
    /** The same, and then queries on the output are timed. */
    READS,
    POSITION,
    EQUALITY,
    SORT,
    ZORDER;

    /** Small enough for a query to have files to skip. */
    private static final long ORDERED_FILE_BYTES = 16 << 20;

    private static final String COLUMNS = "l_shipdate, l_partkey";
    private static final String ORDER_KEY = "l_orderkey";
    private static final String LINE_NUMBER = "l_linenumber";

    boolean orders() {
        return this == SORT || this == ZORDER;
    }

    void prepare(Subject subject) {
        if (this == POSITION) {
            subject.deleteByPosition();
        } else if (this == EQUALITY) {
            // An order has four lines on average, so the first line of one order in 25 is one row in a hundred.
            int orders = (int) (subject.inputs.stream()
                            .mapToLong(file -> file.recordCount())
                            .sum()
                    / 4);
            deleteFirstLines(
                    subject, 10, file -> IntStream.range(0, orders / 250).map(n -> 250 * n + 25 * file + 1));
        }
    }

    /** Commits so many files of equality deletes, for the first lines of the orders with the given serial numbers. */
    static void deleteFirstLines(Subject subject, int files, IntFunction<IntStream> orders) {
        Schema key = subject.table.schema().select(ORDER_KEY, LINE_NUMBER);
        Record template = GenericRecord.create(key);
        List<Stream<Record>> keys = IntStream.range(0, files)
                // TPC-H uses the first 8 of every 32 keys.
                .mapToObj(file -> orders.apply(file)
                        .mapToObj(order -> template.copy(ORDER_KEY, order / 8 * 32L + order % 8, LINE_NUMBER, 1)))
                .toList();
        subject.deleteByKey(key, keys);
    }

    Map<String, Object> options() {
        return orders()
                ? Map.of(
                        "strategy",
                        this == SORT ? "sort" : "zorder",
                        "columns",
                        COLUMNS,
                        "targetFileSize",
                        ORDERED_FILE_BYTES + "B")
                : Map.of();
    }

    String sparkArguments() {
        return orders()
                ? ", strategy => 'sort', sort_order => '%s', options => map('target-file-size-bytes', '%d')"
                        .formatted(this == SORT ? COLUMNS : "zorder(" + COLUMNS + ")", ORDERED_FILE_BYTES)
                : "";
    }

    /** Selective queries, one on each ordered column that can serve one. */
    List<Expression> filters() {
        Expression day = Expressions.equal("l_shipdate", "1995-06-17");
        return this == SORT ? List.of(day) : List.of(day, Expressions.equal("l_partkey", 1_234L));
    }
}
