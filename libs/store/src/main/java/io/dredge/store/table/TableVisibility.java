package io.dredge.store.table;

import io.dredge.core.access.Caller;
import io.dredge.core.access.Grant;
import io.dredge.core.access.Permission;
import java.util.Map;

/** Limits a query to the tables that a caller may view. */
public final class TableVisibility {
    private TableVisibility() {}

    /** A condition on a column of table ids. Its parameters are {@link #to}'s. */
    public static String table(String idColumn) {
        return "(:seesAll or " + idColumn + " ^@ any (:seenPrefixes))";
    }

    public static Map<String, Object> to(Caller caller) {
        return Map.of(
                "seesAll",
                caller.may(Permission.VIEW, Grant.EVERYWHERE),
                "seenPrefixes",
                caller.scopes(Permission.VIEW).stream()
                        .map(scope -> scope + ".")
                        .toArray(String[]::new));
    }
}
