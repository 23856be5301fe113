package io.dredge.iceberg.erasure;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.manifests.ListedManifest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.roaringbitmap.RoaringBitmap;

/** Which manifests each snapshot lists. History names the same ones again and again, so a list is a bitmap. */
final class ManifestLists {
    private static final Comparator<ListedManifest> NEWEST_FIRST =
            Comparator.comparingLong(ListedManifest::sequence).reversed().thenComparing(ListedManifest::location);

    private static final int LEAST_LIST_BYTES = 512 << 10;
    private static final int BYTES_FOR_A_MANIFEST = 600;

    private final Function<String, byte[]> files;
    private final Map<String, RoaringBitmap> lists = new ConcurrentHashMap<>();
    private final Map<ListedManifest, Integer> numbers = new HashMap<>();
    private final List<ListedManifest> manifests = new ArrayList<>();
    private int longest;

    ManifestLists(Function<String, byte[]> files) {
        this.files = files;
    }

    /** Gives each manifest of the snapshots once, with the first snapshot that lists it. */
    List<ListedManifest> read(List<Snapshot> snapshots) {
        List<String> locations =
                snapshots.stream().map(ManifestLists::locationOf).distinct().toList();
        ParallelCalls.forEachRead(
                locations.stream().filter(list -> !lists.containsKey(list)).toList(),
                any -> memoryForOne(),
                list -> lists.put(list, numbersOf(ListedManifest.parseList(list, files.apply(list), true))));
        List<ListedManifest> listed = new ArrayList<>();
        RoaringBitmap met = new RoaringBitmap();
        for (Snapshot snapshot : snapshots) {
            listed.addAll(manifestsOf(RoaringBitmap.andNot(listOf(snapshot), met)));
            met.or(listOf(snapshot));
        }
        return listed;
    }

    /** About what it takes to read or copy a list, going by the longest so far. */
    synchronized long memoryForOne() {
        return LEAST_LIST_BYTES + (long) BYTES_FOR_A_MANIFEST * longest;
    }

    /** Says which of these manifests a snapshot lists, whose list has been read. */
    Function<Snapshot, List<ListedManifest>> among(Collection<ListedManifest> some) {
        RoaringBitmap wanted = numbersOf(some);
        return snapshot -> manifestsOf(RoaringBitmap.and(listOf(snapshot), wanted));
    }

    private RoaringBitmap listOf(Snapshot snapshot) {
        return Objects.requireNonNull(lists.get(locationOf(snapshot)));
    }

    private synchronized RoaringBitmap numbersOf(Collection<ListedManifest> some) {
        RoaringBitmap set = new RoaringBitmap();
        for (ListedManifest manifest : some) {
            set.add(numbers.computeIfAbsent(manifest, first -> {
                manifests.add(first);
                return manifests.size() - 1;
            }));
        }
        longest = Math.max(longest, some.size());
        set.runOptimize();
        return set;
    }

    private synchronized List<ListedManifest> manifestsOf(RoaringBitmap set) {
        return set.stream().mapToObj(manifests::get).sorted(NEWEST_FIRST).toList();
    }

    private static String locationOf(Snapshot snapshot) {
        if (snapshot.manifestListLocation() == null) {
            throw new DredgeException(
                    ErrorCode.UNSUPPORTED,
                    "Snapshot " + snapshot.snapshotId() + " has no manifest list: expire it first");
        }
        return snapshot.manifestListLocation();
    }
}
