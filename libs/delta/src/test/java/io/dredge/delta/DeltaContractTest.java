package io.dredge.delta;

import io.dredge.tables.contract.Capability;
import io.dredge.tables.contract.LibraryTable;
import io.dredge.tables.contract.TableContract;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/** The contract on a plain table, where a delete rewrites a file. */
class DeltaContractTest extends TableContract {
    @Override
    protected Set<Capability> capabilities() {
        return Set.of(Capability.MIRRORING, Capability.UNDO_AFTER_APPENDS);
    }

    @Override
    protected LibraryTable create(Path folder, Path scratch) {
        return new KernelTable(folder, Map.of());
    }
}
