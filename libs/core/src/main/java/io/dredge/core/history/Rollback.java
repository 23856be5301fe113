package io.dredge.core.history;

import java.util.List;

/**
 * A return to earlier files, in one commit. A job starts it, has any workers write the files that the format needs, and
 * commits. Each step may run in another process, on the table as that process has loaded it.
 */
public interface Rollback {
    /**
     * @param mark what the later steps know this start by
     * @param files those that must be written before the commit
     */
    record Started(String mark, List<PlannedFile> files) {}

    /** @param bytes how much must be read to write it */
    record PlannedFile(String description, long bytes) {}

    /** Throws unless it could be committed now. It changes nothing. */
    void check();

    Started start();

    /** Writes one of the planned files, and describes what it wrote. */
    default String write(String plannedFile) {
        throw new IllegalStateException("The format plans no files");
    }

    /** Checks again, and commits. A repeated call must ask {@link #hasCommitted} first. */
    void commit(String mark, List<String> writtenFiles);

    /** Whether a commit for this start has landed, whatever writers have committed since. */
    boolean hasCommitted(String mark);

    /** Takes back a start that will not be committed. */
    default void withdraw(String mark) {}
}
