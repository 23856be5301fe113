package io.dredge.api.erasure;

import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.IdentityHints;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the columns of an uploaded sheet mean, going by its header.
 *
 * @param values the type of each column of identifiers, by its position; blank where {@code type} gives it
 * @param type the position of the column that names each row's type, or -1; likewise {@code format}
 */
record SheetColumns(int width, Map<Integer, String> values, int type, int format, List<String> ignored) {
    private static final Set<String> TYPE = Set.of("type", "identitytype");
    private static final Set<String> VALUE = Set.of("value", "identityvalue", "identity", "identifier");
    private static final Set<String> FORMAT = Set.of("format", "identityformat");

    /**
     * Empty unless the row names columns.
     *
     * @param given the type of a column that does not name its own
     */
    static Optional<SheetColumns> namedBy(List<String> row, @Nullable String given, Set<String> declared) {
        if (row.stream()
                .anyMatch(cell ->
                        resemblesIdentifier(cell) && typeNamed(cell, declared).isEmpty())) {
            return Optional.empty();
        }
        List<String> names = row.stream().map(SheetColumns::plain).toList();
        int type = indexOf(names, TYPE);
        int value = indexOf(names, VALUE);
        Map<Integer, String> values = new LinkedHashMap<>();
        if (value >= 0 && (type >= 0 || given != null)) {
            values.put(value, type >= 0 || given == null ? "" : given);
            return Optional.of(withHeader(row, values, type, indexOf(names, FORMAT), declared));
        }
        return row.stream().anyMatch(cell -> typeNamed(cell, declared).isPresent())
                ? Optional.of(withHeader(row, values, -1, indexOf(names, FORMAT), declared))
                : Optional.empty();
    }

    /** A sheet with no header is a bare list, or has a type and a value in each row. */
    static SheetColumns implied(List<String> first, @Nullable String given, Set<String> declared) {
        if (first.size() == 2 && typeNamed(first.get(0), declared).isPresent()) {
            return new SheetColumns(2, Map.of(1, ""), 0, -1, List.of());
        }
        String only = given != null ? given : first.get(0).contains("@") && declared.contains("email") ? "email" : null;
        if (only == null || first.size() > 1) {
            throw new DredgeException(
                    ErrorCode.INVALID_CSV,
                    "The first row must name the columns: 'type' and 'value', or identity types from " + declared
                            + ". For a bare list, give its type");
        }
        return new SheetColumns(1, Map.of(0, only), -1, -1, List.of());
    }

    /** An address, or one word with a digit in it that is not a column's name such as {@code email 2}. */
    static boolean resemblesIdentifier(String cell) {
        return cell.contains("@") || cell.matches("[+\\d][^\\s]*+|[^\\s\\d]*+\\d{2}[^\\s]*+");
    }

    /** The declared type that a heading or a cell means, whatever its case, spaces and hyphens. */
    static Optional<String> typeNamed(String text, Set<String> declared) {
        String name = plain(text);
        boolean address = name.matches("emails?(address(es)?)?\\d?");
        return declared.stream()
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .or(() -> declared.stream()
                        .filter(type -> plain(type).equals(name))
                        .findFirst())
                .or(() -> Optional.of("email").filter(email -> address && declared.contains(email)));
    }

    private static SheetColumns withHeader(
            List<String> header, Map<Integer, String> values, int type, int format, Set<String> declared) {
        List<String> ignored = new ArrayList<>();
        for (int at = 0; at < header.size(); at++) {
            String name = header.get(at);
            Optional<String> own = typeNamed(name, declared);
            if (at == type || at == format || values.containsKey(at)) {
                continue;
            }
            if (own.isPresent()) {
                values.put(at, own.get());
            } else if (name.isEmpty() || VALUE.contains(plain(name))) {
                values.put(at, "?");
            } else if (IdentityHints.looksIdentifying(name)) {
                throw Erasures.unknownType(
                        "Column " + (at + 1) + " looks like an identity of the type '" + name + "'", declared);
            } else {
                ignored.add("column '" + name + "'");
            }
        }
        return new SheetColumns(header.size(), values, type, format, ignored);
    }

    private static int indexOf(List<String> names, Set<String> wanted) {
        return names.stream()
                .filter(wanted::contains)
                .findFirst()
                .map(names::indexOf)
                .orElse(-1);
    }

    private static String plain(String heading) {
        return Identity.strip(heading).toLowerCase(Locale.ROOT).replaceAll("[\\s\\u00a0_-]", "");
    }
}
