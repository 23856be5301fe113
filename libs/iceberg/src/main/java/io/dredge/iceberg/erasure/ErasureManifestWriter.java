package io.dredge.iceberg.erasure;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.iceberg.erasure.IcebergSubjectMatcher.Bounds;
import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.manifests.EditedManifest;
import io.dredge.iceberg.manifests.ListedManifest;
import io.dredge.iceberg.manifests.ManifestEntry;
import io.dredge.iceberg.manifests.ManifestReader;
import io.dredge.iceberg.storage.Memoization;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes edited copies of manifests and manifest lists, in which each new file stands exactly where the old one stood.
 */
final class ErasureManifestWriter {
    /** The original, and the copy in a buffer that grows. */
    private static final int COPIES = 4;

    record RewrittenManifest(EditedManifest manifest, SnapshotSummaryChanges totals) {}

    /** @param rewrittenManifests those of its manifests that changed */
    record RewrittenManifestList(String location, List<RewrittenManifest> rewrittenManifests) {}

    /** @param successors by each changed file's number, the location of its successor, or a blank */
    private record Edit(ListedManifest manifest, Map<Integer, String> successors) {}

    private record ListEdit(String location, List<String> manifests) {}

    private final ErasureContext erasure;
    // A later attempt at the commit does only what is new.
    private final Map<Edit, RewrittenManifest> manifests = new ConcurrentHashMap<>();
    private final Map<ListEdit, String> lists = new ConcurrentHashMap<>();

    ErasureManifestWriter(ErasureContext erasure) {
        this.erasure = erasure;
    }

    /** @param files by key, each changed file's successor, or nothing if its entries are to go */
    Map<ListedManifest, RewrittenManifest> editManifests(
            InventoryView view, Map<String, Optional<ReplacementFileEntry>> files) {
        Map<ListedManifest, RewrittenManifest> rewrittenManifests = new ConcurrentHashMap<>();
        Map<Integer, String> successors = new HashMap<>();
        files.forEach((key, next) -> successors.put(
                erasure.inventory().numbers().of(key),
                next.map(ReplacementFileEntry::location).orElse("")));
        RoaringBitmap changed = erasure.inventory().numbers().of(files.keySet());
        List<Edit> edits = new ArrayList<>();
        for (ListedManifest manifest : view.manifests()) {
            ManifestIndex index = erasure.inventory().index(manifest);
            RoaringBitmap named = RoaringBitmap.and(RoaringBitmap.or(index.live(), index.removed()), changed);
            if (!named.isEmpty() || view.hasTraces(manifest)) {
                edits.add(new Edit(
                        manifest,
                        named.stream().boxed().collect(Collectors.toMap(Function.identity(), successors::get))));
            }
        }
        ParallelCalls.forEachRead(
                edits,
                edit -> COPIES * ManifestInventory.memoryFor(edit.manifest()),
                edit -> rewrittenManifests.put(
                        edit.manifest(), Memoization.get(manifests, edit, () -> write(view, edit.manifest(), files))));
        return rewrittenManifests;
    }

    /** By the id of each snapshot that lists a changed manifest. */
    Map<Long, RewrittenManifestList> editLists(
            List<Snapshot> snapshots, Map<ListedManifest, RewrittenManifest> rewrittenManifests) {
        Map<Long, RewrittenManifestList> edited = new ConcurrentHashMap<>();
        Function<Snapshot, List<ListedManifest>> changedIn =
                erasure.inventory().lists().among(rewrittenManifests.keySet());
        ParallelCalls.forEachRead(snapshots, any -> erasure.inventory().lists().memoryForOne(), snapshot -> {
            String list = snapshot.manifestListLocation();
            List<RewrittenManifest> changed = changedIn.apply(snapshot).stream()
                    .map(rewrittenManifests::get)
                    .toList();
            if (!changed.isEmpty()) {
                ListEdit edit = new ListEdit(
                        list,
                        changed.stream()
                                .map(rewritten -> rewritten.manifest().location())
                                .toList());
                edited.put(
                        snapshot.snapshotId(),
                        new RewrittenManifestList(
                                Memoization.get(lists, edit, () -> write(snapshot, rewrittenManifests)), changed));
            }
        });
        return edited;
    }

    private RewrittenManifest write(
            InventoryView view, ListedManifest manifest, Map<String, Optional<ReplacementFileEntry>> files) {
        IcebergSubjectMatcher subjectMatcher = erasure.subjectMatcher();
        ManifestReader source = erasure.inventory().open(manifest);
        SnapshotSummaryChanges totals = new SnapshotSummaryChanges();
        Predicate<ManifestEntry> edit = entry -> {
            Optional<ReplacementFileEntry> next = files.get(DeleteEntry.id(entry.file()));
            if (next == null) {
                return removeIdentities(entry, view);
            }
            totals.count(entry, -1);
            next.ifPresent(successor -> {
                successor.writeTo(
                        entry, subjectMatcher.search().declaration().blanked().isEmpty());
                if (successor.rows() == 0) {
                    entry.clearPartition(subjectMatcher::showsIdentity);
                }
                totals.count(entry, 1);
            });
            return next.isPresent();
        };
        EditedManifest edited = EditedManifest.write(
                erasure.context().storageLike(manifest.location()),
                erasure.backend().metadataFileLocation(IdentitySearch.OUTPUT_PREFIX + UUID.randomUUID() + "-m0.avro"),
                source,
                subjectMatcher.cleanHeader(source.header().metadata()),
                edit);
        return new RewrittenManifest(edited, totals);
    }

    /** Takes someone out of an entry whose file stays or is long gone, and says whether the entry remains. */
    private boolean removeIdentities(ManifestEntry entry, InventoryView view) {
        if (!entry.isLive() && view.has(DeleteEntry.id(entry.file()))) {
            return true;
        }
        if (!entry.isLive() && erasure.inventory().isNamedForSomeone(entry)) {
            return false;
        }
        if (erasure.inventory().isInBounds(entry, entry.isLive() ? Bounds.EXACT : Bounds.POSSIBLE)) {
            entry.set(DataFile.LOWER_BOUNDS.fieldId(), null);
            entry.set(DataFile.UPPER_BOUNDS.fieldId(), null);
        }
        return true;
    }

    private String write(Snapshot snapshot, Map<ListedManifest, RewrittenManifest> rewrittenManifests) {
        String list = snapshot.manifestListLocation();
        byte[] content = EditedManifest.copyList(list, erasure.inventory().bytes(list), manifest -> {
            RewrittenManifest rewritten = rewrittenManifests.get(manifest);
            return rewritten == null ? null : rewritten.manifest();
        });
        String location = erasure.backend()
                .metadataFileLocation("snap-" + snapshot.snapshotId() + "-0-" + UUID.randomUUID() + ".avro");
        erasure.context().storageLike(list).write(location, content);
        return location;
    }
}
