package io.dredge.core.inspection;

import io.dredge.core.units.DataSize;
import io.dredge.core.units.Durations;
import java.time.Duration;
import java.util.function.LongFunction;

/**
 * One of a table's own properties, as the policy key that it stands for. It beats every policy. Pass on a value that
 * cannot be read as it is: the job is then refused, where a default might expire what the owner meant to keep.
 *
 * @param key a policy key, such as {@link #TARGET_FILE_SIZE}
 * @param value as a policy would write it: {@code 128MB}
 * @param property the name that the format has for it
 */
public record TablePropertySetting(String key, String value, String property) {
    public static final String TARGET_FILE_SIZE = "compact.targetFileSize";
    public static final String OLDER_THAN = "expire-snapshots.olderThan";
    public static final String RETAIN_LAST = "expire-snapshots.retainLast";

    private static final long LONGEST_MILLIS = Duration.ofDays(36_500).toMillis();
    private static final long LARGEST_COUNT = 999_999_999;

    /** From a plain number of bytes. */
    public static TablePropertySetting ofBytes(String key, String text, String property) {
        return of(key, text, property, bytes -> new DataSize(bytes).toString());
    }

    /** From a plain number of milliseconds. Owners write the largest long for "for ever". */
    public static TablePropertySetting ofMillis(String key, String text, String property) {
        return of(key, text, property, millis -> Durations.format(Duration.ofMillis(Math.min(millis, LONGEST_MILLIS))));
    }

    public static TablePropertySetting ofCount(String key, String text, String property) {
        return of(key, text, property, count -> Long.toString(Math.min(count, LARGEST_COUNT)));
    }

    private static TablePropertySetting of(String key, String text, String property, LongFunction<String> form) {
        try {
            long number = Long.parseLong(text.strip());
            return new TablePropertySetting(key, number < 0 ? text : form.apply(number), property);
        } catch (NumberFormatException notPlain) {
            return new TablePropertySetting(key, text, property);
        }
    }
}
