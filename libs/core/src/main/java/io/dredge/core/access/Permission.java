package io.dredge.core.access;

/** What a caller may do. Roles are sets of these. */
public enum Permission {
    /** See tables' names, metadata, health, policies and jobs. */
    VIEW,
    /** Read rows: preview them, or have requests for a table's files signed. */
    READ_ROWS,
    /** Create, change and drop namespaces, tables and views, and commit to them. */
    WRITE,
    /** Run and cancel jobs, set policies, roll back and restore. */
    OPERATE,
    /** Declare identities, and request and follow erasures. */
    ERASE,
    /** Manage access and catalogs, and read the audit trail. */
    ADMINISTER
}
