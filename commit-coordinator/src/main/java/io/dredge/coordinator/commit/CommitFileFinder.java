package io.dredge.coordinator.commit;

import io.dredge.iceberg.files.RowFiles;
import io.dredge.iceberg.manifests.ListedManifest;
import io.dredge.iceberg.manifests.ManifestEntry;
import io.dredge.iceberg.manifests.ManifestReader;
import io.dredge.iceberg.manifests.ManifestReader.Fields;
import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.storage.Storage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.Record;

/** Finds the files that a commit brings into a table or removes from it. */
record CommitFileFinder(Storage storage) {
    private static final Schema DELETED_FROM = new Schema(MetadataColumns.DELETE_FILE_PATH);

    /** Shows files to {@code check} before it opens them, as one that is refused may be gone. */
    void visit(TableMetadata table, TableUpdateRequest proposal, Consumer<Collection<String>> check) {
        List<String> statistics = Stream.concat(
                        proposal.updates(MetadataUpdate.SetStatistics.class)
                                .map(set -> set.statisticsFile().path()),
                        proposal.updates(MetadataUpdate.SetPartitionStatistics.class)
                                .map(set -> set.partitionStatisticsFile().path()))
                .toList();
        check.accept(statistics);
        for (Snapshot snapshot : proposal.added()) {
            if (snapshot.manifestListLocation() == null) {
                throw new IllegalArgumentException("A snapshot of this table needs a manifest list");
            }
            check.accept(List.of(snapshot.manifestListLocation()));
            List<ManifestFile> manifests = AppendCommit.copyOf(snapshot).allManifests(new StorageFileIO(storage));
            check.accept(manifests.stream().map(ManifestFile::path).toList());
            for (ManifestFile manifest : manifests) {
                if (manifest.snapshotId() == null || manifest.snapshotId() == snapshot.snapshotId()) {
                    visitManifest(table, manifest.path(), check);
                }
            }
        }
    }

    private void visitManifest(TableMetadata table, String manifest, Consumer<Collection<String>> check) {
        Set<String> named = new HashSet<>();
        List<DeleteFile> unscopedDeletes = new ArrayList<>();
        byte[] content = storage.readAll(manifest);
        new ManifestReader(ListedManifest.at(manifest, content.length), content, Fields.WITHOUT_STATISTICS)
                .forEach(entry -> {
                    named.add(entry.file().location());
                    if (entry.status() == ManifestEntry.Status.ADDED
                            && entry.file() instanceof DeleteFile deletes
                            && deletes.content() == FileContent.POSITION_DELETES) {
                        if (deletes.referencedDataFile() == null) {
                            unscopedDeletes.add(deletes);
                        } else {
                            named.add(deletes.referencedDataFile());
                        }
                    }
                });
        check.accept(named);
        Set<String> targets = new HashSet<>();
        Consumer<Record> note = row -> targets.add(row.get(0).toString());
        for (DeleteFile file : unscopedDeletes) {
            new RowFiles(table, new StorageFileIO(storage))
                    .read(file.location(), file.format(), file.fileSizeInBytes(), DELETED_FROM, Map.of(), note);
        }
        check.accept(targets);
    }
}
