package io.dredge.worker.cleanup;

import static io.dredge.worker.cleanup.CleanupFixture.STORAGE;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.table.TableRef;
import io.dredge.iceberg.catalog.FolderTableBackend;
import io.dredge.storage.StoredFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** A table that Iceberg's own library writes and judges. Cleanup opens no data file, so these hold a few bytes. */
final class CleanupTable {
    static final int FILE_BYTES = 4;
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.optional(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "_group", Types.StringType.get()));

    final TableRef ref;
    private final BaseTable table;

    CleanupTable(TableRef ref, String... properties) {
        this.ref = ref;
        Map<String, String> settings = new HashMap<>();
        for (int i = 0; i < properties.length; i += 2) {
            settings.put(properties[i], properties[i + 1]);
        }
        TableMetadata first =
                TableMetadata.newTableMetadata(SCHEMA, PartitionSpec.unpartitioned(), ref.location(), settings);
        table = new BaseTable(FolderTableBackend.create(STORAGE, first), ref.id(), report -> {});
    }

    BaseTable iceberg() {
        table.refresh();
        return table;
    }

    long head() {
        return iceberg().currentSnapshot().snapshotId();
    }

    List<Long> snapshots() {
        return iceberg().operations().current().snapshots().stream()
                .map(Snapshot::snapshotId)
                .toList();
    }

    /** Writes a file below the table's location, and gives its location. */
    String put(String path) {
        return write(ref.location() + "/" + path);
    }

    static String write(String location) {
        if (!Locations.isLocal(location)) {
            STORAGE.write(location, new byte[FILE_BYTES]);
            return location;
        }
        try {
            Path file = Path.of(Locations.path(location));
            Files.createDirectories(file.getParent());
            Files.write(file, new byte[FILE_BYTES]);
            return location;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    DataFile newFile() {
        return describe(put("data/" + UUID.randomUUID() + ".parquet"));
    }

    static DataFile describe(String location) {
        return DataFiles.builder(PartitionSpec.unpartitioned())
                .withPath(location)
                .withFormat(FileFormat.PARQUET)
                .withFileSizeInBytes(FILE_BYTES)
                .withRecordCount(1)
                .build();
    }

    static FileMetadata.Builder deletes(String location) {
        return FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
                .withPath(location)
                .withFileSizeInBytes(FILE_BYTES)
                .withRecordCount(1);
    }

    DataFile append() {
        DataFile file = newFile();
        append(List.of(file));
        return file;
    }

    /** Appends one file in each of so many commits. */
    List<DataFile> commit(int times) {
        return Stream.generate(this::append).limit(times).toList();
    }

    void append(List<DataFile> files) {
        AppendFiles append = iceberg().newFastAppend();
        files.forEach(append::appendFile);
        append.commit();
    }

    void delete(DataFile file) {
        iceberg().newDelete().deleteFile(file).commit();
    }

    /** Everything that Iceberg needs to read a snapshot. It throws if a manifest is gone. */
    Set<String> filesOf(long snapshotId) {
        Snapshot snapshot = table.snapshot(snapshotId);
        Set<String> files = new TreeSet<>(Set.of(snapshot.manifestListLocation()));
        snapshot.allManifests(table.io()).forEach(manifest -> files.add(manifest.path()));
        try (CloseableIterable<FileScanTask> tasks =
                table.newScan().useSnapshot(snapshotId).planFiles()) {
            for (FileScanTask task : tasks) {
                files.add(task.file().location());
                task.deletes().forEach(deletes -> files.add(deletes.location()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return files.stream().map(Locations::canonical).collect(Collectors.toSet());
    }

    Set<String> needed() {
        return snapshots().stream().flatMap(id -> filesOf(id).stream()).collect(Collectors.toSet());
    }

    Set<String> stored() {
        try (Stream<StoredFile> files = STORAGE.list(ref.location())) {
            return files.map(StoredFile::location).collect(Collectors.toCollection(TreeSet::new));
        }
    }

    /** What is stored, but for the trash and the metadata files. */
    Set<String> content() {
        return stored().stream()
                .filter(file -> !file.matches(".*(\\.metadata\\.json|version-hint\\.text|/_dredge_trash/.*)"))
                .collect(Collectors.toSet());
    }

    List<String> trash() {
        return stored().stream()
                .filter(file -> file.contains("/_dredge_trash/"))
                .toList();
    }
}
