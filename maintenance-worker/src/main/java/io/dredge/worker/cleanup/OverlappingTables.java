package io.dredge.worker.cleanup;

import io.dredge.core.cleanup.FileVisitor;
import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.Table;
import io.dredge.core.table.TableLoader;
import io.dredge.core.table.TableRef;
import io.dredge.store.table.TableDirectory;
import io.dredge.worker.job.MissingFiles;
import java.util.ArrayList;
import java.util.List;
import org.springframework.stereotype.Component;

/** The other tables, dropped ones included, that live where a table does or read its files. */
@Component
public record OverlappingTables(TableDirectory directory, TableLoader tables, ImportIndex imports) {
    static final String WAY_OUT =
            "Mend that table, or give it up: disconnect it, drop it, or detach the catalog that holds it";

    /** Refuses folders in which a file that the table does not name may be another table's. */
    void requireNone(TableRef table, List<TableFolder> folders) {
        for (TableRef other : directory.overlapping(table, folders, true)) {
            throw new DredgeException(
                    ErrorCode.LOCATION_OVERLAP,
                    table.id() + " shares a folder with " + (other.dropped() ? "the dropped table " : "") + other.id()
                            + " at " + other.location() + ", so its orphans cannot be told from that table's files");
        }
    }

    /** Visits the files of the tables that may have history in common with this one, or have imported from it. */
    void walk(TableRef table, FileVisitor visitor) {
        List<TableRef> others =
                new ArrayList<>(directory.overlapping(table, List.of(TableFolder.of(table.location())), false));
        others.addAll(importers(table));
        walk(others, visitor);
    }

    /** Visits the files of the tables that have imported from this one, as far as the index knows. */
    void walkImporters(TableRef table, FileVisitor visitor) {
        walk(importers(table), visitor);
    }

    /** Visits the files of the other tables that write in these folders. */
    public void walkSharing(TableRef table, List<TableFolder> folders, FileVisitor visitor) {
        walk(directory.overlapping(table, folders, true), visitor);
    }

    private void walk(List<TableRef> others, FileVisitor visitor) {
        for (TableRef other : others) {
            try {
                walkOther(other, visitor);
            } catch (DredgeException e) {
                // Spark deletes the files of a table that it drops with PURGE, and nobody can restore that.
                if (other.dropped() && e.code() == ErrorCode.FILE_NOT_FOUND) {
                    continue;
                }
                String wayOut = e.code() == ErrorCode.UNAVAILABLE ? "" : ". " + WAY_OUT;
                throw new DredgeException(
                        e.code(),
                        "Cannot read " + other.id() + ", which shares the folder or its files: " + e.getMessage()
                                + wayOut,
                        e);
            }
        }
    }

    /** The job does not hold the other table. A visitor is of no use after a failed walk, so the job starts over. */
    private void walkOther(TableRef other, FileVisitor visitor) {
        Table table = tables.load(other);
        String state = table.health().state();
        try {
            table.cleanup().walk(visitor);
            table.cleanup().walkOtherBranches(visitor);
        } catch (RuntimeException e) {
            if (MissingFiles.areDueToChange(e, state, () -> tables.load(other))) {
                throw new DredgeException(ErrorCode.UNAVAILABLE, "It changed while it was read", e);
            }
            throw e;
        }
    }

    private List<TableRef> importers(TableRef table) {
        List<TableFolder> folders = new ArrayList<>(List.of(TableFolder.of(table.location())));
        folders.addAll(directory.extraFolders(table.key()));
        return imports.importersOf(table, folders);
    }
}
