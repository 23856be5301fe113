package io.dredge.iceberg.compaction;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.iceberg.files.PartitionId;
import io.dredge.iceberg.manifests.ListedManifest;
import io.dredge.iceberg.manifests.ManifestReader;
import io.dredge.iceberg.manifests.ManifestReader.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ManifestFileUtil;

/**
 * What manifests list of a batch's data files, and all their deletes. Each manifest is read once, so a commit that has
 * looked before its turn reads only what writers added since.
 */
final class ManifestListings {
    private static final Set<Integer> PATH_BOUNDS = Set.of(MetadataColumns.DELETE_FILE_PATH.fieldId());

    private final FileIO io;
    private final Set<String> dataFiles;
    private final Set<PartitionId> partitions;
    // Not by path: the first commit after an upgrade to format version 3 gives row ids to manifests that had none.
    private final Map<ListedManifest, Listing> byManifest = new ConcurrentHashMap<>();

    /** @param live how many files the manifest lists, of interest or not */
    record Listing(List<ContentFile<?>> files, int live) {
        static final Listing UNREAD = new Listing(List.of(), 0);
    }

    ManifestListings(FileIO io, Set<String> dataFiles, Set<PartitionId> partitions) {
        this.io = io;
        this.dataFiles = dataFiles;
        this.partitions = partitions;
    }

    List<ContentFile<?>> files(TableMetadata table, List<ManifestFile> manifests) {
        ParallelCalls.forEachRead(
                manifests.stream()
                        .filter(manifest -> !byManifest.containsKey(ListedManifest.of(manifest)))
                        .toList(),
                ManifestFile::length,
                manifest -> byManifest.put(ListedManifest.of(manifest), read(table, manifest)));
        List<ContentFile<?>> files = new ArrayList<>();
        manifests.forEach(manifest -> files.addAll(of(manifest).files()));
        return files;
    }

    /** For a manifest that {@link #files} was given. */
    Listing of(ManifestFile manifest) {
        return byManifest.getOrDefault(ListedManifest.of(manifest), Listing.UNREAD);
    }

    private Listing read(TableMetadata table, ManifestFile manifest) {
        boolean deletes = manifest.content() == ManifestContent.DELETES;
        if (!(manifest.hasAddedFiles() || manifest.hasExistingFiles()) || !(deletes || mayListAny(table, manifest))) {
            return Listing.UNREAD;
        }
        List<ContentFile<?>> files = new ArrayList<>();
        int[] live = {0};
        Fields fields = deletes ? Fields.WITH_BOUNDS : Fields.WITHOUT_STATISTICS;
        ManifestReader.forEachLiveFile(io, manifest, table.specsById(), fields, file -> {
            live[0]++;
            if (deletes) {
                files.add((ContentFile<?>) file.copyWithStats(PATH_BOUNDS));
            } else if (dataFiles.contains(file.location())) {
                files.add(file);
            }
        });
        return new Listing(files, live[0]);
    }

    private boolean mayListAny(TableMetadata table, ManifestFile manifest) {
        List<StructLike> tuples = partitions.stream()
                .filter(partition -> partition.spec() == manifest.partitionSpecId())
                .<StructLike>map(partition -> partition.tuple(table.spec(partition.spec())))
                .toList();
        return !tuples.isEmpty() && ManifestFileUtil.canContainAny(manifest, tuples, table::spec);
    }
}
