package io.dredge.core.retention;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.options.JobOptions;
import java.time.Duration;
import java.util.List;

/** Neither has a default: nothing says which rows a table can spare. */
public record RetentionOptions(String column, Duration olderThan) {
    public static final List<String> NAMES = List.of("column", "olderThan");

    public static RetentionOptions from(JobOptions options) {
        options.allowOnly(NAMES);
        return new RetentionOptions(
                options.text("column").orElseThrow(() -> missing("column")),
                options.duration("olderThan").orElseThrow(() -> missing("olderThan")));
    }

    private static DredgeException missing(String option) {
        return new DredgeException(ErrorCode.INVALID_OPTION, "drop-old-rows needs the option '" + option + "'");
    }
}
