package io.dredge.hudi;

import org.apache.hudi.common.model.HoodieTableType;

/** The contract on a merge-on-read table, where a delete writes a log file. */
class HudiMergeOnReadContractTest extends HudiContractTest {
    @Override
    HoodieTableType type() {
        return HoodieTableType.MERGE_ON_READ;
    }
}
