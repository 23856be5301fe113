package io.dredge.tables.schema;

import java.math.BigInteger;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The parameters of a decimal type. */
public record DecimalDigits(int precision, int scale) {
    private static final Pattern NAME = Pattern.compile("decimal\\(\\s*(\\d{1,3})\\s*,\\s*(\\d{1,3})\\s*\\)");
    private static final int MOST_DIGITS = 38;

    /** Empty for the name of any other type. */
    public static Optional<DecimalDigits> parse(String typeName) {
        Matcher match = NAME.matcher(typeName);
        return match.matches()
                ? Optional.of(new DecimalDigits(Integer.parseInt(match.group(1)), Integer.parseInt(match.group(2))))
                : Optional.empty();
    }

    /** Whether a new column may have this type. */
    public boolean isValid() {
        return precision >= Math.max(1, scale) && precision <= MOST_DIGITS;
    }

    /** Whether it holds every value of the other type, and more. */
    public boolean isWiderThan(DecimalDigits other) {
        return !equals(other) && scale >= other.scale && precision - scale >= other.precision - other.scale;
    }

    /** How many bytes its greatest unscaled value takes, with the sign. */
    public int bytes() {
        return BigInteger.TEN.pow(precision).bitLength() / Byte.SIZE + 1;
    }
}
