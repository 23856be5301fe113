package io.dredge.iceberg.erasure;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.iceberg.erasure.ManifestInventory.Contents;
import io.dredge.iceberg.erasure.ManifestInventory.View;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.Snapshot;

/**
 * Writes edited copies of manifests and manifest lists, in which each new file stands exactly where the old one stood.
 */
final class ErasureManifestWriter {
    record RewrittenManifest(ListedManifest.Description description, SnapshotSummaryChanges totals) {}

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
                                .map(rewritten -> rewritten.description().location())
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
        AvroManifestFile file = erasure.inventory().open(manifest);
        List<EditableManifestEntry> entries = erasure.inventory().entries(manifest, file);
        List<EditableManifestEntry> kept = new ArrayList<>();
        SnapshotSummaryChanges totals = new SnapshotSummaryChanges();
        for (EditableManifestEntry entry : entries) {
            Optional<ReplacementFileEntry> next = files.get(entry.key());
            if (next == null) {
                if (scrub(entry, view)) {
                    kept.add(entry);
                }
                continue;
            }
            totals.count(entry, manifest, -1);
            next.ifPresent(successor -> {
                entry.pointAt(
                        successor,
                        erasure.subjectMatcher()
                                .search()
                                .declaration()
                                .blanked()
                                .isEmpty());
                if (successor.rows() == 0) {
                    entry.clearPartition(erasure.subjectMatcher()::showsIdentity);
                }
                totals.count(entry, manifest, 1);
                kept.add(entry);
            });
        }
        List<GenericRecord> records =
                kept.stream().map(entry -> entry.entry().record()).toList();
        byte[] content = new AvroManifestFile(
                        file.schema(), erasure.subjectMatcher().cleanHeader(file.header()), records)
                .toBytes();
        String location =
                store(IdentitySearch.OUTPUT_PREFIX + UUID.randomUUID() + "-m0.avro", content, manifest.location());
        return new RewrittenManifest(
                ListedManifest.Description.of(
                        location,
                        content.length,
                        kept,
                        entries.isEmpty() ? Map.of() : entries.get(0).partitionTypes()),
                totals);
    }

    /** Takes someone out of an entry whose file stays or is long gone, and says whether the entry remains. */
    private boolean scrub(EditableManifestEntry entry, View view) {
        IcebergSubjectMatcher subjectMatcher = erasure.subjectMatcher();
        if (!entry.isLive() && view.has(entry.key())) {
            return true;
        }
        if (!entry.isLive() && ManifestInventory.isNamedForSomeone(entry, subjectMatcher)) {
            return false;
        }
        IcebergSubjectMatcher.Bounds doubt =
                entry.isLive() ? IcebergSubjectMatcher.Bounds.EXACT : IcebergSubjectMatcher.Bounds.POSSIBLE;
        if (entry.hasBound((column, bound) -> subjectMatcher.isInBound(column, bound, doubt))) {
            entry.clearBounds();
        }
        return true;
    }

    private String write(Snapshot snapshot, Map<ListedManifest, RewrittenManifest> rewrittenManifests) {
        String location = snapshot.manifestListLocation();
        AvroManifestFile list =
                AvroManifestFile.parse(location, erasure.inventory().bytes(location));
        for (AvroStruct row : ListedManifest.rowsOf(list)) {
            RewrittenManifest rewritten = rewrittenManifests.get(ListedManifest.of(row, erasure.subjectMatcher()));
            if (rewritten != null) {
                rewritten.description().writeTo(row);
            }
        }
        return store("snap-" + snapshot.snapshotId() + "-0-" + UUID.randomUUID() + ".avro", list.toBytes(), location);
    }

    private String store(String name, byte[] content, String replaced) {
        String location = erasure.backend().metadataFileLocation(name);
        erasure.context().storageLike(replaced).write(location, content);
        return location;
    }
}
