package io.dredge.core.erasure;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What a table's owner has said about the people in it. Columns are named by {@link Column#id}.
 *
 * @param identities the columns of each identity type
 * @param blanked if there are any, an erasure keeps the person's rows and blanks these and the identity columns
 */
public record Declaration(Map<String, List<String>> identities, List<Link> links, List<String> blanked) {
    public static final Declaration NONE = new Declaration(Map.of(), List.of(), List.of());

    /** In one row, the two columns identify the same person. Requests follow it from the first to the second. */
    public record Link(String from, String fromColumn, String to, String toColumn) {}

    public Declaration {
        identities = Map.copyOf(identities);
        links = List.copyOf(links);
        blanked = List.copyOf(blanked);
    }

    public boolean declaresAny(Collection<String> types) {
        return types.stream().anyMatch(identities::containsKey);
    }

    public List<Link> linksFrom(Collection<String> types) {
        return links.stream().filter(link -> types.contains(link.from())).toList();
    }

    public Declaration withoutLinks() {
        return new Declaration(identities, List.of(), blanked);
    }

    public Set<String> identityColumns() {
        Set<String> columns = new TreeSet<>();
        identities.values().forEach(columns::addAll);
        return columns;
    }

    /** Empty if an erasure deletes the rows. */
    public Set<String> columnsToBlank() {
        Set<String> columns = new TreeSet<>(blanked);
        if (!columns.isEmpty()) {
            columns.addAll(identityColumns());
        }
        return columns;
    }
}
