package io.dredge.core.erasure;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Whom to look for in a table, and in which of its columns.
 *
 * @param mayDropPins a savepoint that holds someone, and cannot be rewritten, may be removed
 */
public record Search(Subjects subjects, Declaration declaration, boolean mayDropPins) {
    /** Begins the names of the files that an erasure writes, so that one left unfinished is known as its own. */
    public static final String OUTPUT_PREFIX = "erased-";

    public Search(Subjects subjects, Declaration declaration) {
        this(subjects, declaration, false);
    }

    /** For each column to search, by its id, what to look for. */
    public Map<String, IdentityMatcher> matchers() {
        Map<String, IdentityMatcher> matchers = new LinkedHashMap<>();
        declaration
                .identities()
                .forEach((type, columns) -> subjects.matcher(type)
                        .ifPresent(matcher -> columns.forEach(column -> matchers.put(column, matcher))));
        return matchers;
    }

    /** The links that start from a wanted type. */
    public List<Declaration.Link> links() {
        return declaration.linksFrom(subjects.types());
    }
}
