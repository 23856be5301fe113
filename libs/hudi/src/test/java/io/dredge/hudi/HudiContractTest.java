package io.dredge.hudi;

import io.dredge.tables.contract.Capability;
import io.dredge.tables.contract.LibraryTable;
import io.dredge.tables.contract.TableContract;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.apache.hudi.common.model.HoodieTableType;

/** The contract on a copy-on-write table. */
class HudiContractTest extends TableContract {
    HoodieTableType type() {
        return HoodieTableType.COPY_ON_WRITE;
    }

    @Override
    protected Set<Capability> capabilities() {
        return Set.of(Capability.TAGS, Capability.MIRRORING, Capability.UNDO_AFTER_APPENDS);
    }

    @Override
    protected LibraryTable create(Path folder, Path scratch) throws IOException {
        return new JavaClientTable(folder, scratch, type());
    }
}
