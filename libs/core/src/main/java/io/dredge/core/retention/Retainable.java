package io.dredge.core.retention;

import io.dredge.core.commit.CommitJournal;
import java.time.Instant;

/** Drops a table's old rows. Earlier versions hold them until they expire. */
public interface Retainable {
    /** Refuses a column that is not a date or a time. */
    void check(String column);

    /**
     * Drops, in one commit, the rows whose value is before the cutoff. Nulls stay. A time without a zone is read as
     * UTC, and a date goes once its whole day is before the cutoff. It is safe to repeat.
     */
    Dropped dropBefore(String column, Instant cutoff, boolean dryRun, CommitJournal<Dropped> journal);

    /**
     * @param rowsInDroppedFiles counts those that were already deleted too
     * @param filesTrimmed files that also hold newer rows
     */
    record Dropped(
            long filesDropped, long bytesDropped, long rowsInDroppedFiles, long filesTrimmed, long rowsTrimmed) {}
}
