package io.dredge.core.units;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as users write them: {@code 5d}. */
public final class Durations {
    private static final List<String> UNITS = List.of("d", "h", "m", "s", "ms");
    private static final long[] MILLIS = {86_400_000, 3_600_000, 60_000, 1_000, 1};
    // A capital M is refused: read as minutes where months were meant, it would expire a table's history.
    private static final Pattern FORM = Pattern.compile("(\\d{1,18}) *((?i:d|h|s|ms)|m)");
    private static final Duration LONGEST = Duration.ofDays(365_000);

    private Durations() {}

    public static Duration parse(String text) {
        Matcher match = FORM.matcher(text.strip());
        if (!match.matches()) {
            throw new DredgeException(
                    ErrorCode.INVALID_OPTION,
                    "'" + text + "' is not a duration: write a whole number and one of d, h, m, s or ms, as in 5d");
        }
        long count = Long.parseLong(match.group(1));
        long unit = MILLIS[UNITS.indexOf(match.group(2).toLowerCase(Locale.ROOT))];
        if (count > LONGEST.toMillis() / unit) {
            throw new DredgeException(
                    ErrorCode.INVALID_OPTION, "'" + text + "' is longer than the limit of " + format(LONGEST));
        }
        return Duration.ofMillis(count * unit);
    }

    /** Exact to the millisecond, in the largest unit that divides it. */
    public static String format(Duration duration) {
        long millis = duration.toMillis();
        int unit = 0;
        while (millis % MILLIS[unit] != 0) {
            unit++;
        }
        return millis == 0 ? "0s" : millis / MILLIS[unit] + UNITS.get(unit);
    }
}
