package io.dredge.iceberg.compaction;

import io.dredge.iceberg.files.DataEntry;
import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.files.PartitionId;
import io.dredge.iceberg.files.PositionDeletes;
import io.dredge.iceberg.storage.Memoization;
import io.dredge.storage.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

/** The deletes that writers committed after a compaction's plan, and what they mean for its new files. */
final class ConcurrentDeletes {
    private final TableMetadata table;
    private final Storage storage;
    private final Map<String, List<RoaringBitmap>> positionsByDataFile = new HashMap<>();
    private final Set<PartitionId> equalityPartitions = new HashSet<>();

    /**
     * @param listed every delete file at the branch's head
     * @param inputs the data files that are being replaced, with their partitions as the head has them
     * @param known what was read for earlier heads, by the delete's id; it is added to
     */
    ConcurrentDeletes(
            TableMetadata table,
            Storage storage,
            long plannedSequence,
            List<ContentFile<?>> listed,
            Map<String, PartitionId> inputs,
            Map<String, Map<String, RoaringBitmap>> known) {
        this.table = table;
        this.storage = storage;
        Set<PartitionId> partitions = new HashSet<>(inputs.values());
        List<DeleteEntry> byPosition = new ArrayList<>();
        for (ContentFile<?> file : listed) {
            if (file.fileSequenceNumber() != null && file.fileSequenceNumber() <= plannedSequence) {
                continue;
            }
            DeleteEntry entry = DeleteEntry.of((DeleteFile) file);
            PartitionSpec spec = table.spec(file.specId());
            PartitionId partition = PartitionId.of(spec, file.partition());
            if (entry.byEquality()) {
                if (spec.isPartitioned() && entry.sequence() > plannedSequence) {
                    equalityPartitions.add(partition);
                }
            } else if (entry.dataFile() == null
                    ? partitions.contains(partition)
                    : inputs.containsKey(entry.dataFile())) {
                byPosition.add(entry);
            }
        }
        PositionDeletes reader = new PositionDeletes(table, storage);
        Memoization.addAll(known, byPosition, DeleteEntry::id, entry -> reader.read(entry, dataFile -> true));
        for (DeleteEntry entry : byPosition) {
            known.getOrDefault(entry.id(), Map.of())
                    .forEach((dataFile, positions) -> positionsByDataFile
                            .computeIfAbsent(dataFile, key -> new ArrayList<>())
                            .add(positions));
        }
    }

    /** The positions to delete in a group's new files, by their index. Empty if the deletes cannot be carried over. */
    Optional<Map<Integer, RoaringBitmap>> carry(GroupInputs inputs, GroupOutputs outputs) {
        if (changesEqualityScope(inputs, outputs)) {
            return Optional.empty();
        }
        Map<String, RoaringBitmap> positions = new HashMap<>();
        for (DataEntry file : inputs.files()) {
            List<RoaringBitmap> late = positionsByDataFile.get(file.location());
            if (late != null) {
                positions.put(file.location(), RoaringBitmap.or(late.iterator()));
            }
        }
        Map<Integer, RoaringBitmap> carried = new TreeMap<>();
        if (positions.isEmpty()) {
            return Optional.of(carried);
        }
        TreeMap<Long, Integer> fileByFirstPlace = new TreeMap<>();
        long rows = 0;
        for (int file = 0; file < outputs.files().size(); file++) {
            fileByFirstPlace.put(rows, file);
            rows += outputs.files().get(file).rows();
        }
        boolean placed = outputs.places().find(storage, inputs.files(), positions, place -> {
            Map.Entry<Long, Integer> file = fileByFirstPlace.floorEntry(place);
            carried.computeIfAbsent(file.getValue(), key -> new RoaringBitmap())
                    .add(Math.toIntExact(place - file.getKey()));
        });
        return placed ? Optional.of(carried) : Optional.empty();
    }

    /** Rows that move to another spec would leave one partition's equality deletes, or come under another's. */
    private boolean changesEqualityScope(GroupInputs inputs, GroupOutputs outputs) {
        return outputs.files().stream()
                .filter(file -> file.partition().spec() != inputs.partition().spec())
                .anyMatch(file -> hasEqualityDeletes(inputs.partition()) || hasEqualityDeletes(file.partition()));
    }

    /** The key is made anew, as a partition column may have been widened since the plan. */
    private boolean hasEqualityDeletes(PartitionId planned) {
        PartitionSpec spec = table.spec(planned.spec());
        return equalityPartitions.contains(PartitionId.of(spec, planned.tuple(spec)));
    }
}
