package io.dredge.core.retention;

import io.dredge.core.commit.CommitJournal;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Drops a table's old rows. Earlier versions hold them until they expire. The steps may run in different processes, so
 * what passes between them is text in a form that only the adapter knows.
 */
public interface Retainable {
    /** Refuses a column that is not a date or a time. */
    void check(String column);

    /** What {@link #commit} would drop now. */
    Dropped count(Limit limit);

    /** The files that must be read to find their old rows. Those whose bounds decide the matter are left out. */
    List<FileToTrim> plan(Limit limit);

    /**
     * Reads one planned file and writes what takes its old rows out. It commits nothing.
     *
     * @param creating is told each file that is written, so that it can go if no commit takes it
     */
    Trimmed trim(Limit limit, String file, Consumer<String> creating);

    /**
     * Drops the old rows of the table as it was loaded, in one commit. It uses what was trimmed from the files that are
     * still the same, and trims the others itself. So it is safe to repeat, and undoes nothing that writers have done.
     */
    Committed commit(Limit limit, List<Trimmed> trimmed, Consumer<String> creating, CommitJournal<Dropped> journal);

    /**
     * Rows are old if their value in the column is before the cutoff. Nulls stay. A time without a zone is read as UTC,
     * and a date is old once its whole day is before the cutoff.
     */
    record Limit(String column, Instant cutoff) {}

    record FileToTrim(String file, long bytes) {}

    /**
     * @param definition tells the table's schema and settings at the time from any others
     * @param replacement null if nothing had to be written
     * @param created the locations of the files that were written
     */
    record Trimmed(
            String file,
            String definition,
            Dropped counts,
            @Nullable String replacement,
            List<String> created) {}

    /** @param unused files that were written for it and not committed */
    record Committed(Dropped dropped, List<String> unused) {}

    /**
     * @param rowsInDroppedFiles counts those that were already deleted too
     * @param filesTrimmed files that also hold newer rows
     */
    record Dropped(long filesDropped, long bytesDropped, long rowsInDroppedFiles, long filesTrimmed, long rowsTrimmed) {
        public static final Dropped NOTHING = new Dropped(0, 0, 0, 0, 0);

        public Dropped plus(Dropped other) {
            return new Dropped(
                    filesDropped + other.filesDropped,
                    bytesDropped + other.bytesDropped,
                    rowsInDroppedFiles + other.rowsInDroppedFiles,
                    filesTrimmed + other.filesTrimmed,
                    rowsTrimmed + other.rowsTrimmed);
        }
    }
}
