package io.dredge.delta;

import io.dredge.tables.contract.Capability;
import io.dredge.tables.contract.LibraryTable;
import io.dredge.tables.contract.TableContract;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/** The contract on a table with deletion vectors, column mapping, row tracking and in-commit timestamps. */
class DeltaFeaturesContractTest extends TableContract {
    @Override
    protected Set<Capability> capabilities() {
        return Set.of(Capability.MIRRORING, Capability.UNDO_AFTER_APPENDS, Capability.RENAMING_COLUMNS);
    }

    @Override
    protected LibraryTable create(Path folder, Path scratch) {
        return new KernelTable(
                folder,
                Map.of(
                        "delta.enableDeletionVectors", "true",
                        "delta.columnMapping.mode", "name",
                        "delta.enableRowTracking", "true",
                        "delta.enableInCommitTimestamps", "true"));
    }
}
