package io.dredge.iceberg;

import io.dredge.core.job.Fence;
import io.dredge.core.table.Format;
import io.dredge.core.table.Table;
import io.dredge.core.table.TableRef;
import io.dredge.formats.Adapter;
import io.dredge.iceberg.catalog.TableHome;
import io.dredge.iceberg.catalog.TableHomes;
import io.dredge.storage.Storage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Opens Iceberg tables, in the coordinator's catalog, in an attached one or by location. */
public record IcebergTables(Storage storage, TableHomes homes, Attached attached) implements Adapter {
    /** Finds the home of a table in an attached catalog. */
    public interface Attached {
        TableHome open(TableRef ref, @Nullable Fence fence);
    }

    @Override
    public Format format() {
        return Format.ICEBERG;
    }

    @Override
    public Table load(TableRef ref, @Nullable Fence fence) {
        TableHome home = ref.attached() ? attached.open(ref, fence) : homes.open(ref, fence);
        return new IcebergTable(new IcebergContext(ref, home, storage));
    }

    @Override
    public Optional<String> tableMarkedBy(String file) {
        int folder = file.lastIndexOf("/metadata/");
        boolean marks = (file.endsWith(".metadata.json") || file.endsWith(".metadata.json.gz"))
                && folder > 0
                && file.indexOf('/', folder + "/metadata/".length()) < 0;
        return marks ? Optional.of(file.substring(0, folder)) : Optional.empty();
    }
}
