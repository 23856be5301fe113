package io.dredge.core.table;

/** What is known of a table's writers. Dredge changes a table only if they all share its way of committing. */
public enum Writers {
    COORDINATED,
    UNKNOWN
}
