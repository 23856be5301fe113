package io.dredge.coordinator.commit;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.files.RowFiles;
import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.storage.Storage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Finds the files that a commit brings into a table or removes from it. Iceberg's readers hide the removed ones. */
record CommitFileFinder(Storage storage) {
    private static final int ADDED = 1;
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
        List<GenericRecord> unscopedDeletes = new ArrayList<>();
        try (DataFileStream<GenericRecord> entries =
                new DataFileStream<>(new ByteArrayInputStream(storage.readAll(manifest)), new GenericDatumReader<>())) {
            for (GenericRecord entry : entries) {
                GenericRecord file = (GenericRecord) entry.get("data_file");
                named.add(file.get("file_path").toString());
                if (entry.get("status").equals(ADDED)
                        && file.hasField("content")
                        && file.get("content").equals(FileContent.POSITION_DELETES.id())) {
                    if (file.hasField("referenced_data_file") && file.get("referenced_data_file") != null) {
                        named.add(file.get("referenced_data_file").toString());
                    } else {
                        unscopedDeletes.add(file);
                    }
                }
            }
        } catch (IOException | AvroRuntimeException e) {
            throw new DredgeException(ErrorCode.CORRUPT_FILE, manifest + " is not a manifest: " + e.getMessage(), e);
        }
        check.accept(named);
        Set<String> targets = new HashSet<>();
        for (GenericRecord file : unscopedDeletes) {
            new RowFiles(table, new StorageFileIO(storage))
                    .read(
                            file.get("file_path").toString(),
                            FileFormat.fromString(file.get("file_format").toString()),
                            (Long) file.get("file_size_in_bytes"),
                            DELETED_FROM,
                            Map.of(),
                            row -> targets.add(row.get(0).toString()));
        }
        check.accept(targets);
    }
}
