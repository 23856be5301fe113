package io.dredge.iceberg.compaction;

import io.dredge.iceberg.files.DataEntry;
import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.files.PartitionId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Data files of one partition, and the deletes that apply to any of them.
 *
 * @param equalityTargets the indexes of the files whose statistics do not rule every equality delete out
 */
record GroupInputs(List<DataEntry> files, List<DeleteEntry> deletes, List<Integer> equalityTargets) {
    PartitionId partition() {
        return files.get(0).partition();
    }

    GroupInputs keeping(Predicate<DataEntry> kept) {
        Set<Integer> targets = Set.copyOf(equalityTargets);
        List<DataEntry> keptFiles = new ArrayList<>();
        List<Integer> keptTargets = new ArrayList<>();
        for (int input = 0; input < files.size(); input++) {
            if (kept.test(files.get(input))) {
                if (targets.contains(input)) {
                    keptTargets.add(keptFiles.size());
                }
                keptFiles.add(files.get(input));
            }
        }
        return new GroupInputs(keptFiles, deletes, keptTargets);
    }

    long bytes() {
        return files.stream().mapToLong(DataEntry::size).sum();
    }
}
