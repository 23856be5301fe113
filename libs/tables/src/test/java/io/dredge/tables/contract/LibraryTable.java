package io.dredge.tables.contract;

import io.dredge.core.table.Table;
import io.dredge.storage.Storage;
import java.nio.file.Path;
import java.util.List;

/**
 * A table of {@link Person}s in a local folder, which the format's own library writes and reads. Its files are not
 * compressed, or are compressed with gzip, so that {@link RawText} can search them.
 */
public interface LibraryTable {
    /** Commits one new file for each region, and returns the new version. */
    String append(List<Person> people);

    /** Writes a data file as a running writer does before its commit. */
    Path writeWithoutCommit(Person person);

    /** Deletes one row in the format's usual way, and returns the new version. */
    String delete(Person person);

    /** The current version. */
    String version();

    /** The rows of a version, ordered by id. */
    List<Person> rowsAt(String version);

    default List<Person> rows() {
        return rowsAt(version());
    }

    /** The names of the current top-level columns. */
    List<String> columns();

    /** The current version's data files, without delete files and log files. */
    List<Path> dataFiles();

    /** Whether a commit takes effect when this file appears. */
    boolean isCommitFile(String location);

    /** Opens the table with Dredge's adapter. */
    Table load(Storage storage);
}
