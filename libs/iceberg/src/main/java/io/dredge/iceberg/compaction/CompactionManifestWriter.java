package io.dredge.iceberg.compaction;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.manifests.ListedManifest;
import io.dredge.iceberg.manifests.ManifestReader;
import io.dredge.iceberg.manifests.ManifestReader.Fields;
import io.dredge.iceberg.manifests.ReplaceSnapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/**
 * Writes the manifests of a snapshot that removes and adds files. Removed files are listed together and without their
 * statistics, so a manifest whose files all go is not read again. Nothing is written twice for one snapshot.
 */
record CompactionManifestWriter(
        ReplaceSnapshot snapshot,
        TableMetadata table,
        FileIO io,
        ManifestListings listings,
        SnapshotSummary.Builder summary) {

    /** @param ids as {@link DeleteEntry#id(ContentFile)} gives them */
    List<ManifestFile> without(ManifestContent content, List<ManifestFile> manifests, Set<String> ids) {
        List<ContentFile<?>> removed = new ArrayList<>();
        Map<String, Set<String>> goneByManifest = new HashMap<>();
        List<ManifestFile> split = new ArrayList<>();
        for (ManifestFile manifest : manifests) {
            ManifestListings.Listing listing = listings.of(manifest);
            List<ContentFile<?>> gone = listing.files().stream()
                    .filter(file -> ids.contains(DeleteEntry.id(file)))
                    .toList();
            if (!gone.isEmpty()) {
                removed.addAll(gone);
                goneByManifest.put(manifest.path(), idsOf(gone));
                if (gone.size() < listing.live()) {
                    split.add(manifest);
                }
            }
        }
        Map<String, List<ManifestFile>> remainders = new ConcurrentHashMap<>();
        ParallelCalls.forEach(
                split,
                manifest -> remainders.put(
                        manifest.path(), remainder(manifest, goneByManifest.getOrDefault(manifest.path(), Set.of()))));
        removed.forEach(file -> summary.deletedFile(table.spec(file.specId()), file));
        List<ManifestFile> next = write(content, "removed", removed, ReplaceSnapshot.Entries::remove);
        for (ManifestFile manifest : manifests) {
            if (goneByManifest.containsKey(manifest.path())) {
                next.addAll(remainders.getOrDefault(manifest.path(), List.of()));
            } else if (manifest.hasAddedFiles() || manifest.hasExistingFiles()) {
                next.add(manifest);
            }
        }
        return next;
    }

    List<ManifestFile> addingData(List<DataFile> files, long sequence) {
        files.forEach(file -> summary.addedFile(table.spec(file.specId()), file));
        return write(ManifestContent.DATA, "added", files, (entries, file) -> entries.add(file, sequence));
    }

    List<ManifestFile> addingDeletes(List<DeleteFile> files) {
        files.forEach(file -> summary.addedFile(table.spec(file.specId()), file));
        return write(ManifestContent.DELETES, "added", files, ReplaceSnapshot.Entries::add);
    }

    private List<ManifestFile> remainder(ManifestFile manifest, Set<String> gone) {
        return snapshot.once(
                List.of(ListedManifest.of(manifest), gone),
                () -> snapshot.write(
                        manifest.content(),
                        manifest.partitionSpecId(),
                        entries -> ManifestReader.open(io, manifest, table.specsById(), Fields.ALL)
                                .forEachLive(entry -> {
                                    if (!gone.contains(DeleteEntry.id(entry.file()))) {
                                        entries.keep(entry);
                                    }
                                })));
    }

    private List<ManifestFile> write(
            ManifestContent content,
            String purpose,
            List<? extends ContentFile<?>> files,
            BiConsumer<ReplaceSnapshot.Entries, ContentFile<?>> entry) {
        Map<Integer, List<ContentFile<?>>> bySpec = new TreeMap<>();
        files.forEach(file ->
                bySpec.computeIfAbsent(file.specId(), key -> new ArrayList<>()).add(file));
        List<ManifestFile> manifests = new ArrayList<>();
        bySpec.forEach((spec, members) -> manifests.addAll(snapshot.once(
                List.of(purpose, idsOf(members), table.formatVersion()),
                () -> snapshot.write(content, spec, entries -> members.forEach(file -> entry.accept(entries, file))))));
        return manifests;
    }

    private static Set<String> idsOf(List<ContentFile<?>> files) {
        return files.stream().map(DeleteEntry::id).collect(Collectors.toSet());
    }
}
