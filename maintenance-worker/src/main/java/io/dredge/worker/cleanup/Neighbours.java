package io.dredge.worker.cleanup;

import io.dredge.core.cleanup.FileVisitor;
import io.dredge.core.cleanup.Folder;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.TableRef;
import io.dredge.core.table.Tables;
import io.dredge.platform.tables.TableDirectory;
import java.util.Comparator;
import java.util.List;
import org.springframework.stereotype.Component;

/** The other tables, dropped ones included, that live where a table does. */
@Component
class Neighbours {
    private final TableDirectory directory;
    private final Tables tables;

    Neighbours(TableDirectory directory, Tables tables) {
        this.directory = directory;
        this.tables = tables;
    }

    /** Refuses folders in which a file that the table does not name may be another table's. */
    void requireNone(TableRef table, List<Folder> folders) {
        for (TableRef other : overlapping(table, folders)) {
            throw new DredgeException(
                    ErrorCode.LOCATION_OVERLAP,
                    table.id() + " shares a folder with " + (other.dropped() ? "the dropped table " : "") + other.id()
                            + " at " + other.location() + ", so its orphans cannot be told from that table's files");
        }
    }

    /** Visits the files of the tables that may have history in common with this one. */
    void walk(TableRef table, FileVisitor visitor) {
        for (TableRef other : overlapping(table, List.of(Folder.of(table.location())))) {
            try {
                tables.load(other).cleanup().walk(visitor);
            } catch (DredgeException e) {
                // Spark deletes the files of a table that it drops with PURGE, and nobody can restore that.
                if (other.dropped() && e.code() == ErrorCode.FILE_NOT_FOUND) {
                    continue;
                }
                throw new DredgeException(
                        e.code(), "Cannot read " + other.id() + ", which shares the folder: " + e.getMessage(), e);
            }
        }
    }

    private List<TableRef> overlapping(TableRef table, List<Folder> folders) {
        return directory.all().stream()
                .filter(other -> !other.key().equals(table.key()))
                .filter(other -> folders.stream().anyMatch(Folder.of(other.location())::overlaps))
                .sorted(Comparator.comparing(TableRef::dropped))
                .toList();
    }
}
