package io.dredge.core.options;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.units.DataSize;
import io.dredge.core.units.Durations;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * A job's options as JSON values. What the request says beats {@code defaults}, which are the table's effective
 * policy. Every error names the option, its value and the rule.
 */
public record JobOptions(Map<String, Object> requested, Map<String, Object> defaults) {
    public JobOptions {
        requested = Map.copyOf(requested);
        defaults = Map.copyOf(defaults);
    }

    public static JobOptions of(Map<String, Object> requested) {
        return new JobOptions(requested, Map.of());
    }

    public void allowOnly(Collection<String> known) {
        for (String name : new TreeSet<>(requested.keySet())) {
            if (!known.contains(name)) {
                String choices = known.isEmpty() ? "this job takes none" : "choose from " + new TreeSet<>(known);
                throw new DredgeException(ErrorCode.INVALID_OPTION, "Unknown option '" + name + "': " + choices);
            }
        }
    }

    public Optional<String> text(String name) {
        return scalar(name, text -> text);
    }

    public Optional<DataSize> size(String name) {
        return scalar(name, DataSize::parse);
    }

    public Optional<Duration> duration(String name) {
        return scalar(name, Durations::parse);
    }

    public Optional<Integer> count(String name, int least) {
        return scalar(name, text -> {
            if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < least) {
                throw invalid("'" + text + "' is not a whole number from " + least + " to 999999999");
            }
            return Integer.valueOf(text);
        });
    }

    public Optional<Boolean> flag(String name) {
        return scalar(name, text -> switch (text.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw invalid("'" + text + "' is neither true nor false");
        });
    }

    /** A JSON array of strings, or one string as a list of one. */
    public Optional<List<String>> texts(String name) {
        return value(name)
                .map(value -> value instanceof List<?> list ? list : List.of(value))
                .map(list -> list.stream().map(item -> single(name, item)).toList());
    }

    /** Reads one value with {@code parser}, adding the option's name to any error. */
    public <T> Optional<T> scalar(String name, Function<String, T> parser) {
        return value(name).map(value -> single(name, value)).map(text -> {
            try {
                return parser.apply(text);
            } catch (DredgeException e) {
                throw new DredgeException(e.code(), "Option '" + name + "': " + e.getMessage(), e);
            }
        });
    }

    private Optional<Object> value(String name) {
        return Optional.ofNullable(requested.getOrDefault(name, defaults.get(name)));
    }

    private static String single(String name, Object value) {
        if (value instanceof String || value instanceof Number || value instanceof Boolean) {
            return value.toString();
        }
        throw invalid("Option '" + name + "': " + value + " is not a single value");
    }

    private static DredgeException invalid(String message) {
        return new DredgeException(ErrorCode.INVALID_OPTION, message);
    }
}
