package io.dredge.delta.erasure;

import com.fasterxml.jackson.databind.JsonNode;
import io.dredge.core.erasure.IdentityMatcher;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.LeafColumn;
import io.dredge.delta.actions.DeltaLogJson;
import io.dredge.delta.actions.FileAction;
import io.dredge.delta.actions.LogAction;
import io.dredge.delta.actions.LogPaths;
import io.dredge.delta.log.DeltaSnapshot;
import io.dredge.delta.schema.DeltaFileBounds;
import io.dredge.tables.erasure.SubjectMatcher;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Recognises the people of a search in what a table's log says. */
final class DeltaSubjectMatcher extends SubjectMatcher {
    private static final Pattern OPERANDS = Pattern.compile("[=<>(),\\[\\]\"']|\\s(?i:and|or|in)\\s");
    private static final int USUAL_PREFIX = 32;

    private final List<LeafColumn> columns;
    /** By every name that a column has had, in lower case and without its parents. */
    private final Map<String, IdentityMatcher> byName = new HashMap<>();

    private final int cutAt;

    /** @param columns as {@link DeltaLeafColumns#of} gives them */
    DeltaSubjectMatcher(DeltaSnapshot head, List<LeafColumn> columns, IdentitySearch search) {
        super(search, typesIn(head.schema()), folders(search, columns));
        this.columns = columns;
        for (LeafColumn column : columns) {
            IdentityMatcher matcher = matchers().get(column.id());
            if (matcher != null) {
                column.names()
                        .forEach(name -> byName.put(
                                name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT), matcher));
            }
        }
        cutAt = Math.min(USUAL_PREFIX, DeltaFileBounds.prefixLength(head.metadata()));
    }

    /** A partition's folder has its column's key, or any of the names that the column has had. */
    private static Map<String, String> folders(IdentitySearch search, List<LeafColumn> columns) {
        Set<String> searched = search.matchers().keySet();
        Map<String, String> folders = new HashMap<>();
        searched.forEach(key -> folders.put(key, key));
        columns.stream()
                .filter(column -> searched.contains(column.id()))
                .forEach(column -> column.names().forEach(name -> folders.put(name, column.id())));
        return folders;
    }

    @Override
    public List<LeafColumn> leafColumns() {
        return columns;
    }

    /** A file's value of a column, if that is one of its partition columns. */
    static Optional<String> partitionValue(FileAction file, String key) {
        return file.partition().entrySet().stream()
                .filter(entry -> entry.getKey().equalsIgnoreCase(key))
                .map(Map.Entry::getValue)
                .filter(value -> value != null && !value.isEmpty())
                .findFirst();
    }

    /** Whether the person is in a file's path or partition values, which even the action that removes it repeats. */
    boolean inName(FileAction file) {
        return mentions().in(LogPaths.decode(file.path()))
                || matchers().entrySet().stream()
                        .anyMatch(column -> partitionValue(file, column.getKey())
                                .filter(value -> column.getValue().ofText(value) != IdentityMatcher.NONE)
                                .isPresent())
                || file.partition().values().stream()
                        .anyMatch(value -> value != null && mentions().in(value));
    }

    boolean in(FileAction file) {
        JsonNode stats = DeltaLogJson.lenient(file.stats());
        return inName(file) || inBounds(stats.path("minValues"), "") || inBounds(stats.path("maxValues"), "");
    }

    private boolean inBounds(JsonNode node, String key) {
        if (!node.isObject()) {
            return node.isValueNode() && !node.isNull() && isBound(key, node.asText());
        }
        return node.propertyStream()
                .anyMatch(child -> inBounds(
                        child.getValue(),
                        (key.isEmpty() ? "" : key + ".") + child.getKey().toLowerCase(Locale.ROOT)));
    }

    /** Whether a bound of a column is a wanted value, or was cut from what may be one. */
    boolean isBound(String key, String bound) {
        IdentityMatcher matcher = matchers().get(key);
        return matcher != null
                && (matcher.ofText(bound) != IdentityMatcher.NONE
                        || (bound.length() >= cutAt && matcher.mayBeCutFrom(bound)));
    }

    boolean in(LogAction action) {
        FileAction file = action.file();
        if (file != null) {
            return in(file);
        }
        return action.commitInfo() != null
                ? inTexts(action.commitInfo())
                : inAnyText(DeltaLogJson.MAPPER.valueToTree(action));
    }

    /** Whether any text of an action that describes the table, such as a constraint, has an address. */
    boolean inAnyText(JsonNode node) {
        return node.isTextual()
                ? mentions().in(node.asText())
                : node.valueStream().anyMatch(this::inAnyText);
    }

    private boolean inTexts(JsonNode node) {
        return node.isTextual()
                ? inCondition(node.asText())
                : node.valueStream().anyMatch(this::inTexts);
    }

    /** Engines record a statement's condition. A bare number or name counts only where its column is named too. */
    private boolean inCondition(String text) {
        String lower = text.toLowerCase(Locale.ROOT);
        List<IdentityMatcher> named = byName.entrySet().stream()
                .filter(column -> lower.contains(column.getKey())
                        && Pattern.compile("(?<!\\w)" + Pattern.quote(column.getKey()) + "(?!\\w)")
                                .matcher(lower)
                                .find())
                .map(Map.Entry::getValue)
                .toList();
        return mentions().in(text)
                || (!named.isEmpty()
                        && (mentions().inExport(text)
                                || OPERANDS.splitAsStream(text.replace("\\\"", "\""))
                                        .anyMatch(operand -> named.stream()
                                                .anyMatch(matcher ->
                                                        matcher.ofText(operand.strip()) != IdentityMatcher.NONE))));
    }

    /** Whether a version's checksum file, which can repeat every live file's action, has anyone. */
    boolean inChecksum(JsonNode checksum) {
        return inAnyText(checksum.path("metadata"))
                || inAnyText(checksum.path("setTransactions"))
                || checksum.path("allFiles")
                        .valueStream()
                        .anyMatch(file -> in(DeltaLogJson.MAPPER.convertValue(
                                file.has("add") ? file.get("add") : file, FileAction.class)));
    }
}
