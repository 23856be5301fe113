package io.dredge.core.options;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.units.DataSize;
import io.dredge.core.units.Durations;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A key that a policy can set, with its form and its default.
 *
 * @param option it is an option of its section's job, and applies to requested jobs too
 */
public record PolicyKey(
        String name, Reader reader, @Nullable Object fallback, boolean option) {
    public static final Reader FLAG = JobOptions::flag;
    public static final Reader TEXT = JobOptions::text;
    public static final Reader SIZE = (given, name) -> given.size(name).map(DataSize::toString);
    public static final Reader DURATION = (given, name) -> given.duration(name).map(Durations::format);

    private static final int LONGEST_LIST = 100;

    /** Reads a value, and gives it in one spelling. */
    public interface Reader {
        Optional<?> read(JobOptions given, String name);
    }

    /** A key that only the scheduler reads. */
    public static PolicyKey scheduling(String name, Reader reader, @Nullable Object fallback) {
        return new PolicyKey(name, reader, fallback, false);
    }

    public static PolicyKey option(String name, Reader reader, @Nullable Object fallback) {
        return new PolicyKey(name, reader, fallback, true);
    }

    public static Reader atLeast(int least) {
        return (given, name) -> given.count(name, least);
    }

    public static Optional<List<String>> list(JobOptions given, String name) {
        if (given.requested().get(name) instanceof List<?> items
                && (items.size() > LONGEST_LIST || items.stream().anyMatch(Objects::isNull))) {
            throw new DredgeException(
                    ErrorCode.INVALID_POLICY,
                    "'" + name + "' takes up to " + LONGEST_LIST + " items, none of them empty");
        }
        return given.texts(name);
    }
}
