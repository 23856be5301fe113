package io.dredge.tables.erasure;

import io.dredge.core.erasure.IdentityMatcher;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.LeafColumn;
import io.dredge.core.erasure.MatchingType;
import io.dredge.core.erasure.MentionFinder;
import io.dredge.tables.filter.ValueRange;
import io.dredge.tables.schema.TableColumn;
import io.dredge.tables.schema.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Recognises the people of a search in one table. Each format adds the forms that its own metadata gives a value. */
public abstract class SubjectMatcher {
    private final IdentitySearch search;
    private final Function<String, MatchingType> types;
    private final Map<String, IdentityMatcher> matchers;
    private final MentionFinder mentions;

    /**
     * @param types the type of a column, given its id
     * @param folders the id of the column whose values each folder {@code name=value} shows, by that name
     */
    protected SubjectMatcher(IdentitySearch search, Function<String, MatchingType> types, Map<String, String> folders) {
        this.search = search;
        this.types = types;
        matchers = search.matchers();
        // Paths, keys and logs have values as text, whatever their type.
        matchers.replaceAll((column, matcher) -> matcher.rendering(types.apply(column)));
        Map<String, IdentityMatcher> byFolder = new HashMap<>();
        folders.forEach((name, column) -> byFolder.compute(name, (same, none) -> matchers.get(column)));
        mentions = new MentionFinder(search, byFolder);
    }

    protected static Function<String, MatchingType> typesIn(TableSchema schema) {
        return column -> MatchingType.named(
                schema.byKey(column).map(TableColumn::typeName).orElse("string"));
    }

    /** Every leaf that the table has had. */
    public abstract List<LeafColumn> leafColumns();

    public final IdentitySearch search() {
        return search;
    }

    /** What to look for in each column to search, by the column's id. */
    public final Map<String, IdentityMatcher> matchers() {
        return matchers;
    }

    public final MentionFinder mentions() {
        return mentions;
    }

    /** The value of a column that metadata has as this text. */
    public final Object parse(String column, String text) {
        return types.apply(column).parse(text);
    }

    /** The number of the identity that a column's value is, or {@link IdentityMatcher#NONE}. */
    public final int ofValue(String column, @Nullable Object value) {
        IdentityMatcher matcher = matchers.get(column);
        return matcher == null ? IdentityMatcher.NONE : matcher.ofValue(value);
    }

    /** Whether a file's location names someone. */
    public boolean inPath(String location) {
        return mentions.in(location);
    }

    /** Whether a key-value pair in the header or footer of a file shows someone. */
    public boolean inHeader(Map<String, String> pairs) {
        return !cleanHeader(pairs).equals(pairs);
    }

    /** The pairs that a rewritten file keeps. */
    public Map<String, String> cleanHeader(Map<String, String> pairs) {
        Map<String, String> clean = new HashMap<>(pairs);
        clean.entrySet().removeIf(pair -> pair.getValue() != null && mentions.in(pair.getValue()));

        return clean;
    }

    /**
     * Only whole numbers are ruled out by bounds: text matches in any case and as a digest, and engines order UUIDs
     * differently.
     *
     * @param wholeNumbers the bounds of a column in one file, which are unknown for any other type
     */
    public final boolean mayLieWithin(Function<String, ValueRange> wholeNumbers) {
        return matchers.entrySet().stream().anyMatch(column -> {
            ValueRange range = wholeNumbers.apply(column.getKey());
            return !(range.lower() instanceof Number lower && range.upper() instanceof Number upper)
                    || column.getValue().mayLieBetween(lower.longValue(), upper.longValue());
        });
    }
}
