package io.dredge.iceberg.catalog;

import io.dredge.core.job.Fence;
import io.dredge.core.table.TableRef;
import io.dredge.storage.Storage;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** Finds a table's home: the coordinator's catalog, or the table's own folder. */
public final class TableHomes {
    private final Storage storage;

    public TableHomes(Storage storage, URI coordinator, String token) {
        this.storage = storage;
    }

    public TableHome open(TableRef ref, @Nullable Fence fence) {
        return new FolderHome(storage, ref.location());
    }
}
