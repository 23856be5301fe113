package io.dredge.core.units;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A number of bytes, written {@code 512MB}. Units are powers of 1,024, as in the table formats' own defaults. */
public record DataSize(long bytes) {
    private static final List<String> UNITS = List.of("B", "KB", "MB", "GB", "TB", "PB");
    private static final Pattern FORM =
            Pattern.compile("(\\d{1,19}(?:\\.\\d{1,6})?) *(B|[KMGTP]I?B)", Pattern.CASE_INSENSITIVE);

    public static DataSize megabytes(long count) {
        return new DataSize(count << 20);
    }

    public static DataSize parse(String text) {
        Matcher match = FORM.matcher(text.strip());
        if (!match.matches()) {
            throw new DredgeException(
                    ErrorCode.INVALID_OPTION,
                    "'" + text + "' is not a size: write a number and one of B, KB, MB, GB, TB or PB, as in 512MB");
        }
        int power = UNITS.indexOf(match.group(2).toUpperCase(Locale.ROOT).replace("I", ""));
        BigDecimal bytes = new BigDecimal(match.group(1)).multiply(BigDecimal.valueOf(1L << (10 * power)));
        if (bytes.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
            throw new DredgeException(ErrorCode.INVALID_OPTION, "'" + text + "' is too large a size");
        }
        return new DataSize(bytes.setScale(0, RoundingMode.HALF_UP).longValue());
    }

    /** For people: rounded to one decimal of the largest unit that fits. */
    public String rounded() {
        int power = Math.min(UNITS.size() - 1, (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
        return power == 0
                ? bytes + "B"
                : String.format(Locale.ROOT, "%.1f%s", (double) bytes / (1L << (10 * power)), UNITS.get(power));
    }

    /** Exact, in the largest unit that divides it, so that {@link #parse} reads it back. */
    @Override
    public String toString() {
        int power = bytes == 0 ? 0 : Math.min(UNITS.size() - 1, Long.numberOfTrailingZeros(bytes) / 10);
        return (bytes >> (10 * power)) + UNITS.get(power);
    }
}
