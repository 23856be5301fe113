package io.dredge.coordinator.table;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.TableLoader;
import io.dredge.iceberg.mirror.IcebergMirrorWriter;
import io.dredge.storage.Storage;
import io.dredge.store.table.ManagedTableRow;
import io.dredge.store.table.TableDirectory;
import org.springframework.stereotype.Component;

/** Describes connected Delta and Hudi tables to the catalog's readers. */
@Component
record IcebergMirrorLoader(TableDirectory directory, TableLoader tables, Storage storage) {
    MetadataFile load(ManagedTableRow table) {
        try {
            return MetadataFile.of(new IcebergMirrorWriter(storage).of(tables.load(directory.require(table.id()))));
        } catch (DredgeException e) {
            if (e.code() != ErrorCode.UNSUPPORTED && e.code() != ErrorCode.TABLE_NOT_MAINTAINABLE) {
                throw e;
            }
            throw new DredgeException(
                    ErrorCode.UNSUPPORTED, table.id() + " cannot be read as an Iceberg table: " + e.getMessage(), e);
        }
    }
}
