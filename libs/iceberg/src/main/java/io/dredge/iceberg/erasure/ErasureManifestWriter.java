package io.dredge.iceberg.erasure;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.iceberg.erasure.IcebergSubjectMatcher.Bounds;
import io.dredge.iceberg.erasure.ManifestInventory.Contents;
import io.dredge.iceberg.erasure.ManifestInventory.View;
import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.manifests.EditedManifest;
import io.dredge.iceberg.manifests.ListedManifest;
import io.dredge.iceberg.manifests.ManifestEntry;
import io.dredge.iceberg.manifests.ManifestReader;
import io.dredge.iceberg.manifests.ManifestReader.Fields;
import io.dredge.iceberg.storage.Memoization;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;

/**
 * Writes edited copies of manifests and manifest lists, in which each new file stands exactly where the old one stood.
 */
final class ErasureManifestWriter {
    record RewrittenManifest(EditedManifest manifest, SnapshotSummaryChanges totals) {}

    /** @param rewrittenManifests those of its manifests that changed */
    record RewrittenManifestList(String location, List<RewrittenManifest> rewrittenManifests) {}

    /** @param successors the location of each changed file's successor, or a blank */
    private record Edit(ListedManifest manifest, Map<String, String> successors) {}

    private record ListEdit(String location, List<String> manifests) {}

    private final ErasureContext erasure;
    // A later attempt at the commit does only what is new.
    private final Map<Edit, RewrittenManifest> manifests = new ConcurrentHashMap<>();
    private final Map<ListEdit, String> lists = new ConcurrentHashMap<>();

    ErasureManifestWriter(ErasureContext erasure) {
        this.erasure = erasure;
    }

    /** @param files by key, each changed file's successor, or nothing if its entries are to go */
    Map<ListedManifest, RewrittenManifest> editManifests(View view, Map<String, Optional<ReplacementFileEntry>> files) {
        Map<ListedManifest, RewrittenManifest> rewrittenManifests = new ConcurrentHashMap<>();
        ParallelCalls.forEach(List.copyOf(view.manifests()), manifest -> {
            Contents contents = erasure.inventory().contents(manifest);
            Map<String, String> successors = new HashMap<>();
            Stream.concat(contents.live().stream().map(IcebergReferencedFile::key), contents.removed().stream())
                    .forEach(key -> Optional.ofNullable(files.get(key))
                            .ifPresent(next -> successors.put(
                                    key,
                                    next.map(ReplacementFileEntry::location).orElse(""))));
            if (!successors.isEmpty() || view.hasTraces(manifest)) {
                rewrittenManifests.put(
                        manifest,
                        Memoization.get(manifests, new Edit(manifest, successors), () -> write(view, manifest, files)));
            }
        });
        return rewrittenManifests;
    }

    /** By the id of each snapshot that lists a changed manifest. */
    Map<Long, RewrittenManifestList> editLists(
            List<Snapshot> snapshots, Map<ListedManifest, RewrittenManifest> rewrittenManifests) {
        Map<Long, RewrittenManifestList> edited = new ConcurrentHashMap<>();
        ParallelCalls.forEach(snapshots, snapshot -> {
            String list = snapshot.manifestListLocation();
            List<RewrittenManifest> changed = erasure.inventory().manifestsOf(list).stream()
                    .filter(rewrittenManifests::containsKey)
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
            View view, ListedManifest manifest, Map<String, Optional<ReplacementFileEntry>> files) {
        IcebergSubjectMatcher subjectMatcher = erasure.subjectMatcher();
        ManifestReader source = erasure.inventory().open(manifest, Fields.ALL);
        List<ManifestEntry> kept = new ArrayList<>();
        SnapshotSummaryChanges totals = new SnapshotSummaryChanges();
        source.forEach(entry -> {
            Optional<ReplacementFileEntry> next = files.get(DeleteEntry.id(entry.file()));
            if (next == null) {
                if (removeIdentities(entry, view)) {
                    kept.add(entry);
                }
                return;
            }
            totals.count(entry, -1);
            next.ifPresent(successor -> {
                successor.writeTo(
                        entry, subjectMatcher.search().declaration().blanked().isEmpty());
                if (successor.rows() == 0) {
                    entry.clearPartition(subjectMatcher::showsIdentity);
                }
                totals.count(entry, 1);
                kept.add(entry);
            });
        });
        EditedManifest edited = EditedManifest.write(
                erasure.context().storageLike(manifest.location()),
                erasure.backend().metadataFileLocation(IdentitySearch.OUTPUT_PREFIX + UUID.randomUUID() + "-m0.avro"),
                source,
                subjectMatcher.cleanHeader(source.header().metadata()),
                kept);
        return new RewrittenManifest(edited, totals);
    }

    /** Takes someone out of an entry whose file stays or is long gone, and says whether the entry remains. */
    private boolean removeIdentities(ManifestEntry entry, View view) {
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
