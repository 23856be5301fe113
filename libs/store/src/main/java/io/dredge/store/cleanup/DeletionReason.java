package io.dredge.store.cleanup;

/** Why files go, which decides how they go. */
public enum DeletionReason {
    /** Only expired versions needed them. */
    EXPIRED,
    /** A job wrote them and committed nothing. */
    ABANDONED,
    /** Nothing names them. They move to the trash, if they are to spend any time there. */
    ORPHANED,
    /** Their time in the trash is over. */
    TRASH_EMPTIED,
    /** They hold someone who is being erased. Their old versions go too. */
    ERASED,
    /** Their table was dropped, and can no longer be restored. */
    PURGED;

    /** Whether a sweep takes up the list when its job has ended. The others have an owner that comes back. */
    public boolean isSwept() {
        return this == EXPIRED || this == ABANDONED || this == TRASH_EMPTIED;
    }
}
