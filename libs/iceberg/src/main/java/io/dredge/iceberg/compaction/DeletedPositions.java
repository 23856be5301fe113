package io.dredge.iceberg.compaction;

import static java.util.stream.Collectors.groupingBy;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.iceberg.files.DataEntry;
import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.files.PositionDeletes;
import io.dredge.storage.Storage;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

/**
 * Turns a group's deletes of every kind into positions. Equality deletes are matched in bounded memory: each time the
 * table of keys is full, the data files' key columns are read against it, and it starts again.
 */
record DeletedPositions(TableMetadata table, Storage storage, GroupInputs group, long keyBytes) {
    private static final int MANY_KEYS = 100_000;

    /** A quarter of the heap, shared by the groups that a worker runs at once: one for each core. */
    static long defaultKeyBytes() {
        Runtime runtime = Runtime.getRuntime();
        return Math.max(16 << 20, Math.min(1 << 30, runtime.maxMemory() / 4 / runtime.availableProcessors()));
    }

    /** One bitmap for each of the group's files. */
    List<RoaringBitmap> find() {
        List<RoaringBitmap> removed =
                group.files().stream().map(file -> new RoaringBitmap()).toList();
        applyPositions(
                group.deletes().stream().filter(file -> !file.byEquality()).toList(), removed);
        group.deletes().stream()
                .filter(DeleteEntry::byEquality)
                .collect(groupingBy(file -> file.equalityIds().stream().sorted().toList()))
                .forEach((ids, deletes) -> applyEqualities(ids, deletes, removed));
        for (int input = 0; input < removed.size(); input++) {
            removed.get(input).remove(group.files().get(input).rows(), 1L << 32);
        }
        return removed;
    }

    private void applyPositions(List<DeleteEntry> deletes, List<RoaringBitmap> removed) {
        Map<String, Integer> inputs = new HashMap<>();
        group.files().forEach(file -> inputs.put(file.location(), inputs.size()));
        // Where a file has a vector, readers apply no other position deletes to it.
        Set<String> withVector = deletes.stream()
                .filter(DeleteEntry::vector)
                .map(DeleteEntry::dataFile)
                .collect(Collectors.toSet());
        PositionDeletes reader = new PositionDeletes(table, storage);
        ParallelCalls.forEach(
                deletes,
                file -> reader.read(file, inputs::containsKey).forEach((location, positions) -> {
                    int input = inputs.getOrDefault(location, -1);
                    if (file.sequence() >= group.files().get(input).sequence()
                            && (file.vector() || !withVector.contains(location))) {
                        synchronized (removed) {
                            removed.get(input).or(positions);
                        }
                    }
                }));
    }

    private void applyEqualities(List<Integer> ids, List<DeleteEntry> deletes, List<RoaringBitmap> removed) {
        EqualityKeyReader columns = new EqualityKeyReader(table, ids, storage);
        long[] sequences = deletes.stream()
                .mapToLong(DeleteEntry::sequence)
                .distinct()
                .sorted()
                .toArray();
        EqualityDeleteTable keys = new EqualityDeleteTable(
                deletes.stream().mapToLong(DeleteEntry::rows).sum(), keyBytes);
        Consumer<DeleteEntry> load = file -> {
            int age = Arrays.binarySearch(sequences, file.sequence());
            columns.read(file, (key, row) -> {
                synchronized (keys) {
                    while (!keys.add(key, age)) {
                        match(columns, keys, sequences, removed);
                        keys.clear();
                    }
                }
            });
        };
        // Small files spend their time on requests. Large ones would spend it fighting over the lock.
        ParallelCalls.forEach(
                deletes.stream().filter(file -> file.rows() < MANY_KEYS).toList(), load);
        deletes.stream().filter(file -> file.rows() >= MANY_KEYS).forEach(load);
        match(columns, keys, sequences, removed);
    }

    private void match(
            EqualityKeyReader columns, EqualityDeleteTable keys, long[] sequences, List<RoaringBitmap> removed) {
        ParallelCalls.forEach(group.equalityTargets(), input -> {
            DataEntry file = group.files().get(input);
            // An equality delete hits only files that are strictly older than it.
            int found = Arrays.binarySearch(sequences, file.sequence());
            int firstNewer = found >= 0 ? found + 1 : -found - 1;
            if (firstNewer < sequences.length) {
                RoaringBitmap positions = removed.get(input);
                columns.read(file, (key, row) -> {
                    if (keys.newest(key) >= firstNewer) {
                        positions.add(row);
                    }
                });
            }
        });
    }
}
