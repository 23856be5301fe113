package io.dredge.core.erasure;

import io.dredge.core.erasure.Declaration.Link;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Changes a table's declaration from the column names that users write, and refuses what could not be carried out. */
public record Declarer(List<Column> columns, Declaration current) {

    /** A link as users write it. A column need be named only if its type has several. */
    public record NamedLink(
            @Nullable String from,
            @Nullable String fromColumn,
            @Nullable String to,
            @Nullable String toColumn) {}

    /** A dropped column stays declared for as long as its type does, because old files still hold it. */
    public Declaration withIdentities(Map<String, List<String>> named) {
        Map<String, List<String>> identities = new TreeMap<>();
        Map<String, String> typeOfColumn = new HashMap<>();
        named.forEach((written, names) -> {
            String type = Identity.typeName(written);
            if (names == null || names.isEmpty() || identities.containsKey(type)) {
                throw invalid("Give identity type '" + type + "' once, with at least one column");
            }
            List<String> ids = Stream.concat(
                            names.stream().flatMap(this::identityColumnsNamed).map(Column::id),
                            current.identities().getOrDefault(type, List.of()).stream()
                                    .filter(this::isDropped))
                    .distinct()
                    .toList();
            for (String id : ids) {
                if (typeOfColumn.put(id, type) != null) {
                    throw invalid("Column '" + nameOf(id) + "' can hold only one identity type");
                }
            }
            identities.put(type, ids);
        });
        for (Link link : current.links()) {
            if (!link.from().equals(typeOfColumn.get(link.fromColumn()))
                    || !link.to().equals(typeOfColumn.get(link.toColumn()))) {
                throw invalid("The link from '" + link.from() + "' to '" + link.to() + "' needs its columns: "
                        + "remove the link first");
            }
        }
        return checked(new Declaration(identities, current.links(), current.blanked()));
    }

    public Declaration withLinks(List<NamedLink> named) {
        List<Link> links = new ArrayList<>();
        for (NamedLink link : named) {
            if (link == null) {
                throw invalid("A link needs 'from' and 'to'");
            }
            String from = Identity.typeName(link.from());
            String to = Identity.typeName(link.to());
            if (from.equals(to)) {
                throw invalid("A link joins two different identity types, not '" + from + "' with itself");
            }
            links.add(new Link(from, linkColumn(from, link.fromColumn()), to, linkColumn(to, link.toColumn())));
        }
        return new Declaration(current.identities(), links.stream().distinct().toList(), current.blanked());
    }

    /** A struct's name stands for all its fields. No names at all means that rows are deleted. */
    public Declaration withBlanked(List<String> names) {
        List<String> ids = names.stream()
                .flatMap(name -> named(name, true).stream())
                .map(Column::id)
                .distinct()
                .toList();
        return checked(new Declaration(current.identities(), current.links(), ids));
    }

    public String nameOf(String id) {
        return columns.stream()
                .filter(column -> column.id().equals(id))
                .map(Column::name)
                .findFirst()
                .orElse("#" + id);
    }

    private Declaration checked(Declaration declaration) {
        for (Column column : columns) {
            if (!column.blankable() && declaration.columnsToBlank().contains(column.id())) {
                throw invalid("Column '" + column.name() + "' cannot be blanked: it is a map key, or the table is "
                        + "or was partitioned by it. Blanking covers the identity columns too");
            }
        }
        return declaration;
    }

    private String linkColumn(String type, @Nullable String name) {
        List<String> declared = current.identities().get(type);
        if (declared == null) {
            throw new DredgeException(
                    ErrorCode.UNKNOWN_IDENTITY_TYPE, "Declare identity type '" + type + "' on the table first");
        }
        List<String> candidates = name == null
                ? declared
                : named(name, false).stream()
                        .map(Column::id)
                        .filter(declared::contains)
                        .toList();
        List<String> live = candidates.stream().filter(id -> !isDropped(id)).toList();
        if (live.size() != 1) {
            throw invalid("Say which declared column of '" + type + "' the link joins, with fromColumn or toColumn: "
                    + "the others may be another person's");
        }
        return live.get(0);
    }

    private Stream<Column> identityColumnsNamed(String name) {
        List<Column> found = named(name, false);
        if (found.stream().anyMatch(column -> !column.dropped() && !column.identifying())
                || found.stream().noneMatch(Column::identifying)) {
            throw invalid("Column '" + name + "' cannot hold an identity: it is not text, a whole number or a UUID");
        }
        return found.stream().filter(Column::identifying);
    }

    /** The column that has this name now, and every dropped column that ever had it. */
    private List<Column> named(@Nullable String name, boolean withFields) {
        List<Column> found = columns.stream()
                .filter(column -> (column.dropped() ? column.names() : List.of(column.name()))
                        .stream().anyMatch(path -> path.equals(name) || (withFields && path.startsWith(name + "."))))
                .toList();
        if (found.isEmpty()) {
            List<String> choices =
                    columns.stream().map(Column::name).distinct().limit(50).toList();
            throw new DredgeException(
                    ErrorCode.UNKNOWN_COLUMN, "The table has no column '" + name + "': choose from " + choices);
        }
        return found;
    }

    private boolean isDropped(String id) {
        return columns.stream().noneMatch(column -> column.id().equals(id) && !column.dropped());
    }

    private static DredgeException invalid(String message) {
        return new DredgeException(ErrorCode.INVALID_REQUEST, message);
    }
}
