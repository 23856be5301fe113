package io.dredge.iceberg.erasure;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.erasure.IdentityMatcher;
import io.dredge.iceberg.files.PositionDeletes;
import io.dredge.iceberg.storage.Memoization;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Comparators;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes position deletes and vectors again, so that in every version they hide the same rows in the new data files.
 */
final class PositionDeleteRemapper {
    /** Where a data file's rows went. */
    record Move(String to, RoaringBitmap removed) {}

    private record Remapped(String key, Set<String> moved) {}

    private final ErasureContext erasure;
    // A later attempt at the commit does only what is new.
    private final Map<String, Set<String>> targets = new ConcurrentHashMap<>();
    private final Map<Remapped, Optional<ReplacementFileEntry>> written = new ConcurrentHashMap<>();

    PositionDeleteRemapper(ErasureContext erasure) {
        this.erasure = erasure;
    }

    /**
     * @param matchedFiles delete files that are written again whatever they refer to
     * @return by each changed file's key, its successor, or nothing if none of its positions remain
     */
    Map<String, Optional<ReplacementFileEntry>> remap(
            InventoryView view, Map<String, Move> moves, Set<String> matchedFiles) {
        List<IcebergReferencedFile> candidates = view.positionDeletesFor(moves.keySet(), matchedFiles);
        Map<String, Optional<ReplacementFileEntry>> edits = new ConcurrentHashMap<>();
        ParallelCalls.forEach(candidates, file -> {
            Set<String> moved =
                    targetsOf(file).stream().filter(moves::containsKey).collect(Collectors.toSet());
            if (!moved.isEmpty() || matchedFiles.contains(file.location())) {
                edits.put(
                        file.key(),
                        Memoization.get(written, new Remapped(file.key(), moved), () -> rewrite(file, moves)));
            }
        });
        return edits;
    }

    private Set<String> targetsOf(IcebergReferencedFile file) {
        String only = file.referencedFile();
        return only != null
                ? Set.of(only)
                : Memoization.get(
                        targets, file.key(), () -> Set.copyOf(read(file).keySet()));
    }

    private Map<String, RoaringBitmap> read(IcebergReferencedFile file) {
        return new PositionDeletes(erasure.metadata(), erasure.storage()).read(file.asDeletes(), path -> true);
    }

    private Optional<ReplacementFileEntry> rewrite(IcebergReferencedFile file, Map<String, Move> moves) {
        if (file.owner() != IdentityMatcher.NONE) {
            return Optional.empty();
        }
        Map<String, RoaringBitmap> positions = new TreeMap<>(Comparators.charSequences());
        read(file).forEach((path, hidden) -> {
            Move move = moves.get(path);
            if (move != null) {
                positions.put(move.to(), shift(hidden, move.removed()));
            } else if (!erasure.subjectMatcher().mentions().in(path)) {
                positions.put(path, hidden);
            }
        });
        positions.values().removeIf(RoaringBitmap::isEmpty);
        if (positions.isEmpty()) {
            return Optional.empty();
        }
        // The deleted rows, which such a file may hold too, are left out: no reader needs them.
        return Optional.of(ReplacementFileEntry.of(new PositionDeletes(erasure.metadata(), erasure.storage())
                .write(
                        erasure.locationFor(file.location(), file.format(), false),
                        file.location(),
                        PartitionSpec.unpartitioned(),
                        null,
                        positions)));
    }

    private static RoaringBitmap shift(RoaringBitmap hidden, RoaringBitmap removed) {
        RoaringBitmap shifted = new RoaringBitmap();
        RoaringBitmap.andNot(hidden, removed).forEach((int position) -> shifted.add(position - removed.rank(position)));
        return shifted;
    }
}
