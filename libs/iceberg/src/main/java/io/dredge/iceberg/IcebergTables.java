package io.dredge.iceberg;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.job.Fence;
import io.dredge.core.table.Format;
import io.dredge.core.table.Table;
import io.dredge.core.table.TableRef;
import io.dredge.core.table.Tables;
import io.dredge.iceberg.catalog.TableHomes;
import io.dredge.storage.Storage;
import org.jspecify.annotations.Nullable;

/** Opens Iceberg tables, in the coordinator's catalog or by location. */
public record IcebergTables(Storage storage, TableHomes homes) implements Tables {
    @Override
    public Table load(TableRef ref, @Nullable Fence fence) {
        if (ref.format() != Format.ICEBERG) {
            throw new DredgeException(ErrorCode.UNSUPPORTED, "Dredge reads Iceberg tables only, not " + ref.format());
        }
        return new IcebergTable(new IcebergContext(ref, homes.open(ref, fence), storage));
    }
}
