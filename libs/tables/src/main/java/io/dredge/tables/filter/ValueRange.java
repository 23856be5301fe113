package io.dredge.tables.filter;

import org.jspecify.annotations.Nullable;

/**
 * What a file, or one row, may hold in a column. The bounds are as {@link SqlType#read} gives them, and null if unknown.
 *
 * @param nulls whether it may hold a null
 * @param values whether it may hold anything else
 */
public record ValueRange(@Nullable Object lower, @Nullable Object upper, boolean nulls, boolean values) {
    public static final ValueRange UNKNOWN = new ValueRange(null, null, true, true);

    public static ValueRange of(@Nullable Object value) {
        return new ValueRange(value, value, value == null, value != null);
    }
}
