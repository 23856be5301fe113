package io.dredge.core.job;

/** The job types that users can request. */
public final class JobTypes {
    public static final String COMPACT = "compact";
    public static final String REWRITE_MANIFESTS = "rewrite-manifests";
    public static final String EXPIRE_SNAPSHOTS = "expire-snapshots";
    public static final String REMOVE_ORPHANS = "remove-orphans";

    private JobTypes() {}
}
