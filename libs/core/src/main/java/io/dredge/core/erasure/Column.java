package io.dredge.core.erasure;

import java.util.List;

/**
 * A leaf column that a table has, or once had.
 *
 * @param id stays the same through renames
 * @param names its dotted path, then its earlier ones. A list's elements go by the name of the list.
 * @param identifying its type can hold an identifier: text, a whole number or a UUID
 * @param blankable it is neither a map key nor a source of partition values
 */
public record Column(String id, List<String> names, boolean identifying, boolean blankable, boolean dropped) {
    public Column {
        names = List.copyOf(names);
    }

    public String name() {
        return names.get(0);
    }
}
