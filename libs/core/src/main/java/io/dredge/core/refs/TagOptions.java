package io.dredge.core.refs;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.options.JobOptions;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;

/** @param keepFor how long after it is made the tag goes */
public record TagOptions(String prefix, Duration keepFor) {
    public static final List<String> NAMES = List.of("prefix", "keepFor");
    public static final TagOptions DEFAULTS = new TagOptions("auto", Duration.ofDays(30));
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd_HHmmss").withZone(ZoneOffset.UTC);

    public static TagOptions from(JobOptions options) {
        options.allowOnly(NAMES);
        String prefix = options.text("prefix").orElse(DEFAULTS.prefix);
        if (!prefix.matches("\\w{1,100}")) {
            throw new DredgeException(
                    ErrorCode.INVALID_OPTION,
                    "Option 'prefix': '" + prefix + "' is not up to 100 letters, digits and '_'");
        }
        return new TagOptions(prefix, options.duration("keepFor").orElse(DEFAULTS.keepFor));
    }

    /** A ref's age is its version's, so the tag of a table that has long been idle needs a longer retention. */
    public Ref tag(String version, Instant committed, Instant now) {
        Duration age = committed.isBefore(now) ? Duration.between(committed, now) : Duration.ZERO;
        return new Ref(prefix + "_" + STAMP.format(now), Ref.Type.TAG, version, keepFor.plus(age), null, null);
    }
}
