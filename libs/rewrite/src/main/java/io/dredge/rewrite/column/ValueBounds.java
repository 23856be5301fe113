package io.dredge.rewrite.column;

import io.dredge.rewrite.encoding.Bytes;
import io.dredge.rewrite.encoding.PlainValues;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The range of some values, plain-encoded, with the NaNs counted and left out.
 *
 * @param lower null, like {@code upper}, if there is nothing to bound
 * @param exact whether both bounds are known to be among the values
 */
public record ValueBounds(byte @Nullable [] lower, byte @Nullable [] upper, long nans, boolean exact) {
    public static final ValueBounds EMPTY = new ValueBounds(null, null, 0, true);

    /** Of the first {@code count} values, or of those that the first {@code count} picks name. */
    static ValueBounds of(ValueOrder order, PlainValues values, int @Nullable [] picks, int count) {
        if (order == ValueOrder.NONE || count == 0) {
            return EMPTY;
        }
        return order.isNumeric() ? ofNumbers(order, values, picks, count) : ofBytes(order, values, picks, count);
    }

    private static ValueBounds ofNumbers(ValueOrder order, PlainValues values, int @Nullable [] picks, int count) {
        boolean floating = order == ValueOrder.FLOATING;
        int width = values.width();
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        int nans = 0;
        boolean asStored = order == ValueOrder.SIGNED;
        for (int i = 0; i < count; i++) {
            long bits = values.getLong(picks == null ? i : picks[i]);
            long key = asStored ? bits : order.key(bits);
            // New extremes are rare or else regular, so these branches cost less than a chain of minimums.
            if (floating && ValueOrder.isNaN(bits, width)) {
                nans++;
            } else if (key < min || key > max) {
                min = Math.min(min, key);
                max = Math.max(max, key);
            }
        }
        if (nans == count) {
            return new ValueBounds(null, null, nans, true);
        }
        // Turning bits into keys is its own inverse.
        long lower = order.key(min);
        long upper = order.key(max);
        if (floating) {
            // Readers differ on the order of the two zeros, so a bound of zero must enclose both.
            long negativeZero = -1L << (8 * width - 1);
            lower = lower == 0 ? negativeZero : lower;
            upper = upper == negativeZero ? 0 : upper;
        }
        return new ValueBounds(plain(lower, width), plain(upper, width), nans, true);
    }

    private static byte[] plain(long bits, int width) {
        byte[] word = new byte[Long.BYTES];
        Bytes.putLong(word, 0, bits);
        return Arrays.copyOf(word, width);
    }

    /**
     * Most values are settled without a call to compare: they start with the bytes that both bounds share, and their next
     * eight bytes lie between the bounds'.
     */
    private static ValueBounds ofBytes(ValueOrder order, PlainValues values, int @Nullable [] picks, int count) {
        int min = picks == null ? 0 : picks[0];
        int max = min;
        for (int i = 1; i < count; i++) {
            int index = picks == null ? i : picks[i];
            if (compare(order, values, index, max) > 0) {
                max = index;
            } else if (compare(order, values, index, min) < 0) {
                min = index;
            } else {
                i = skipInside(order, values, picks, i + 1, count, min, max) - 1;
            }
        }
        return new ValueBounds(values.toBytes(min), values.toBytes(max), 0, true);
    }

    /** The first place from {@code from} on whose value may lie outside the bounds. */
    private static int skipInside(
            ValueOrder order, PlainValues values, int @Nullable [] picks, int from, int count, int min, int max) {
        if (order == ValueOrder.DECIMAL && values.width() == PlainValues.VARIABLE) {
            return from;
        }
        byte[] data = values.data();
        int low = values.offset(min);
        int high = values.offset(max);
        int shared = Arrays.mismatch(data, low, low + values.length(min), data, high, high + values.length(max));
        shared = shared < 0 ? values.length(min) : shared;
        // Only a decimal's first byte has a sign.
        long sign = order == ValueOrder.DECIMAL && shared == 0 ? Long.MIN_VALUE : 0;
        long lower = Bytes.prefix(data, low + shared, values.length(min) - shared) ^ sign;
        long upper = Bytes.prefix(data, high + shared, values.length(max) - shared) ^ sign;
        for (int i = from; i < count; i++) {
            int index = picks == null ? i : picks[i];
            int offset = values.offset(index);
            int rest = values.length(index) - shared;
            if (rest < 0 || !Bytes.equal(data, offset, data, low, shared)) {
                return i;
            }
            long next = Bytes.prefix(data, offset + shared, rest) ^ sign;
            if ((next <= lower || next >= upper) && !values.equal(index, values, next <= lower ? min : max)) {
                return i;
            }
        }
        return count;
    }

    private static int compare(ValueOrder order, PlainValues values, int a, int b) {
        byte[] data = values.data();
        return order.compare(data, values.offset(a), values.length(a), data, values.offset(b), values.length(b));
    }

    public ValueBounds with(ValueBounds other, ValueOrder order) {
        return new ValueBounds(
                lower == null || (other.lower != null && order.compare(other.lower, lower) < 0) ? other.lower : lower,
                upper == null || (other.upper != null && order.compare(other.upper, upper) > 0) ? other.upper : upper,
                nans + other.nans,
                exact && other.exact);
    }
}
