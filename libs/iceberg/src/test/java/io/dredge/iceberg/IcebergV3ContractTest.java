package io.dredge.iceberg;

import io.dredge.tables.contract.Capability;
import java.util.EnumSet;
import java.util.Set;

/** The contract on format version 3, where a delete writes a deletion vector and rows have a lineage. */
class IcebergV3ContractTest extends IcebergContractTest {
    @Override
    int formatVersion() {
        return 3;
    }

    /** An undo would give the appended rows new row ids. */
    @Override
    protected Set<Capability> capabilities() {
        return EnumSet.complementOf(EnumSet.of(Capability.MIRRORING, Capability.UNDO_AFTER_APPENDS));
    }
}
