package io.dredge.standalone.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Arguments of the form {@code KEY=VALUE}, of which several may share a key. */
final class KeyValueArguments {
    private KeyValueArguments() {}

    /** One JSON object for each argument, with these two field names. An error never quotes an argument. */
    static List<Map<String, String>> of(List<String> arguments, String key, String value) {
        return IntStream.range(0, arguments.size())
                .mapToObj(index -> {
                    String[] parts = arguments.get(index).split("=", 2);
                    if (parts.length < 2) {
                        String form = (key + "=" + value).toUpperCase(Locale.ROOT);
                        throw new DredgeException(
                                ErrorCode.INVALID_OPTION, "Write " + form + ": number " + (index + 1) + " has no '='");
                    }
                    return Map.of(key, parts[0], value, parts[1]);
                })
                .toList();
    }

    /** The values of each key, in the order given. */
    static Map<String, List<String>> grouped(List<String> arguments, String key, String value) {
        return of(arguments, key, value).stream()
                .collect(groupingBy(
                        pair -> pair.get(key), LinkedHashMap::new, mapping(pair -> pair.get(value), toList())));
    }
}
