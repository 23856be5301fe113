package io.dredge.standalone.client;

import io.dredge.core.units.DataSize;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The API's answers as text for people. */
public final class TextFormatter {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069]");
    private static final Pattern INSTANT = Pattern.compile("(\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d)\\.\\d+Z");

    private TextFormatter() {}

    /** A name that someone else chose must not move the cursor or start a line. */
    public static String printable(String text) {
        return CONTROL.matcher(text)
                .replaceAll(control ->
                        String.format("\\\\u%04x", (int) control.group().charAt(0)));
    }

    /** Any answer as an indented outline, without what is null or empty. */
    public static List<String> outline(JsonNode node) {
        List<String> lines = new ArrayList<>();
        if (node.isArray()) {
            for (JsonNode item : node) {
                List<String> inner = item.isContainer() ? outline(item) : List.of(value("", item));
                IntStream.range(0, inner.size()).forEach(i -> lines.add((i == 0 ? "- " : "  ") + inner.get(i)));
            }
        }
        node.forEachEntry((name, field) -> {
            if (field.isContainer() && !field.isEmpty()) {
                lines.add(printable(name) + ":");
                outline(field).forEach(line -> lines.add("  " + line));
            } else if (field.isValueNode() && !field.isNull()) {
                lines.add(printable(name) + ": " + value(name, field));
            }
        });
        return lines;
    }

    /** Each column is a field's name, or {@code HEADING=path/to/field}. */
    public static List<String> table(Iterable<JsonNode> items, String... columns) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(Stream.of(columns)
                .map(column -> column.replaceFirst("=.*", "").toUpperCase(Locale.ROOT))
                .toList());
        for (JsonNode item : items) {
            rows.add(Stream.of(columns)
                    .map(column -> column.replaceFirst(".*=", ""))
                    .map(path -> value(path, item.at("/" + path)))
                    .toList());
        }
        return align(rows);
    }

    public static List<String> align(List<List<String>> rows) {
        String format = IntStream.range(0, rows.get(0).size())
                .map(column ->
                        rows.stream().mapToInt(row -> row.get(column).length()).reduce(1, Math::max))
                .mapToObj(width -> "%-" + width + "s")
                .collect(Collectors.joining("  "));
        return rows.stream()
                .map(row -> format.formatted(row.toArray()).stripTrailing())
                .toList();
    }

    public static String field(JsonNode object, String name) {
        return value(name, object.path(name));
    }

    /** One field on one line. A number whose name speaks of bytes is shown as a size. */
    public static String value(String name, JsonNode value) {
        if (value.isMissingNode() || value.isNull()) {
            return "-";
        }
        if (value.isArray()) {
            return value.valueStream().map(item -> value(name, item)).collect(Collectors.joining(", "));
        }
        if (value.isIntegralNumber() && name.toLowerCase(Locale.ROOT).contains("bytes") && value.asLong() >= 0) {
            return new DataSize(value.asLong()).rounded();
        }
        String text = value.isObject() ? value.toString() : value.asString();
        return printable(INSTANT.matcher(text).matches() ? text.replaceFirst("\\.\\d+", "") : text);
    }
}
