package io.dredge.iceberg.compaction;

import io.dredge.iceberg.files.DataEntry;
import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.files.PartitionId;
import java.util.List;

/**
 * Data files of one partition, and the deletes that apply to any of them.
 *
 * @param equalityTargets the indexes of the files whose statistics do not rule every equality delete out
 */
record GroupInputs(List<DataEntry> files, List<DeleteEntry> deletes, List<Integer> equalityTargets) {
    PartitionId partition() {
        return files.get(0).partition();
    }

    long bytes() {
        return files.stream().mapToLong(DataEntry::size).sum();
    }
}
