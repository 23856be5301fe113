package io.dredge.core.policy;

import static io.dredge.core.policy.PolicyKeys.invalid;

import io.dredge.core.error.DredgeException;
import io.dredge.core.options.JobOptions;
import io.dredge.core.options.PolicyKey;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Turns a policy as users write it, in sections or with dotted keys, into checked values, and back. */
public final class PolicyDocument {
    private static final int LONGEST_VALUE = 1_000;
    private static final ZonedDateTime SOME_DAY = ZonedDateTime.of(2024, 1, 1, 0, 0, 0, 0, ZoneOffset.UTC);

    private final CronParser cron;
    private final Map<String, Object> values;
    private final Set<String> seen = new HashSet<>();

    private PolicyDocument(Map<String, Object> base, CronParser cron) {
        this.cron = cron;
        values = new TreeMap<>(base);
    }

    /** {@code base} with the document's values over it. A null removes a key, or a whole section. */
    public static Map<String, Object> read(
            String scope, Map<?, ?> document, Map<String, Object> base, CronParser cron) {
        PolicyDocument reading = new PolicyDocument(base, cron);
        try {
            document.forEach((key, value) -> reading.take(String.valueOf(key), value));
        } catch (DredgeException e) {
            throw invalid("In the policy of " + scope + ": " + e.getMessage());
        }
        return reading.values;
    }

    /** The values in sections. */
    public static Map<String, Object> write(Map<String, Object> values) {
        Map<String, Object> document = new LinkedHashMap<>();
        Map<String, Map<String, Object>> sections = new LinkedHashMap<>();
        for (String key : PolicyKeys.all().keySet()) {
            Object value = values.get(key);
            int dot = key.indexOf('.');
            if (value != null && dot < 0) {
                document.put(key, value);
            } else if (value != null) {
                sections.computeIfAbsent(key.substring(0, dot), section -> new LinkedHashMap<>())
                        .put(key.substring(dot + 1), value);
            }
        }
        document.putAll(sections);
        return document;
    }

    private void take(String name, @Nullable Object value) {
        PolicyKey key = PolicyKeys.all().get(name);
        if (key == null) {
            takeSection(name, value);
        } else if (!seen.add(name)) {
            throw invalid("'" + name + "' is set twice");
        } else if (value == null) {
            values.remove(name);
        } else {
            requirePlain(name, value);
            Object read =
                    key.reader().read(JobOptions.of(Map.of(name, value)), name).orElseThrow();
            if (name.endsWith(".cron")
                    && !read.equals(PolicyKeys.NO_CRON)
                    && cron.next(read.toString(), SOME_DAY).isEmpty()) {
                throw invalid("'" + name + "' is '" + read + "', which never fires");
            }
            values.put(name, read);
        }
    }

    private void takeSection(String name, @Nullable Object value) {
        if (choices(name + ".").isEmpty()) {
            List<String> siblings = choices(name.substring(0, name.indexOf('.') + 1));
            throw invalid("Unknown key '" + name + "': choose from " + (siblings.isEmpty() ? choices("") : siblings));
        }
        if (value == null) {
            values.keySet().removeIf(key -> key.startsWith(name + ".") && !seen.contains(key));
        } else if (value instanceof Map<?, ?> section) {
            section.forEach((key, item) -> take(name + "." + key, item));
        } else {
            throw invalid("'" + name + "' is a section: give it keys from " + choices(name + "."));
        }
    }

    /** Refuses nesting before any message prints the value, which YAML's aliases can make endless. */
    private static void requirePlain(String name, Object value) {
        for (Object item : value instanceof List<?> list ? list : List.of(value)) {
            if (item instanceof Map
                    || item instanceof Iterable
                    || String.valueOf(item).length() > LONGEST_VALUE) {
                throw invalid("'" + name + "' takes plain values of up to " + LONGEST_VALUE + " characters");
            }
        }
    }

    private static List<String> choices(String prefix) {
        return PolicyKeys.all().keySet().stream()
                .filter(key -> key.startsWith(prefix))
                .map(key -> key.substring(prefix.length()).replaceFirst("\\..*", ""))
                .distinct()
                .toList();
    }
}
