package io.dredge.benchmarks.compaction;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * How a generated column's values are spread.
 *
 * @param distinct the most values that it has
 * @param nulls the share of the rows without a value
 */
record ColumnShape(ValueKind kind, long distinct, double nulls, Order order) {
    private static final List<ValueKind> KINDS = Arrays.stream(ValueKind.values())
            .filter(kind -> kind != ValueKind.DOCUMENT)
            .toList();

    enum Order {
        UNIFORM,
        /** A few values fill most rows. */
        SKEWED,
        /** The values rise through the table. */
        RISING,
        /** Each value fills some rows that follow each other. */
        RUNS
    }

    static ColumnShape draw(SplittableRandom random, boolean nested) {
        ValueKind kind;
        do {
            kind = KINDS.get(random.nextInt(KINDS.size()));
        } while (!nested && kind.type.isNestedType());
        double nulls = random.nextInt(3) == 0 ? Math.pow(random.nextDouble(), 2) : 0;
        Order order = random.nextBoolean() ? Order.UNIFORM : Order.values()[random.nextInt(Order.values().length)];
        return new ColumnShape(kind, Shape.logUniform(random, 2, 100_000_000), nulls, order);
    }

    @Nullable
    Object value(long row, long rows, SplittableRandom random) {
        if (nulls > 0 && random.nextDouble() < nulls) {
            return null;
        }
        return kind.valueOf(
                switch (order) {
                    case UNIFORM -> random.nextLong(distinct);
                    case SKEWED -> Shape.logUniform(random, 1, distinct + 1);
                    case RISING -> row * distinct / rows;
                    case RUNS -> new SplittableRandom(row / 12 + distinct).nextLong(distinct);
                });
    }
}
