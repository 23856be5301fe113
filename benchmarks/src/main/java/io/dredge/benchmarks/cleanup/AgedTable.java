package io.dredge.benchmarks.cleanup;

import static org.apache.iceberg.types.Types.NestedField.required;

import io.dredge.benchmarks.store.SlowStore;
import io.dredge.benchmarks.store.Warehouse;
import io.dredge.core.cleanup.Locations;
import io.dredge.harness.Checkout;
import io.dredge.harness.LocalIO;
import io.dredge.harness.LocalTableFiles;
import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.storage.SchemeRoutingStorage;
import io.dredge.storage.StoredFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.springframework.util.FileSystemUtils;

/**
 * A partitioned table that nobody has cleaned. Every second commit replaces the files of the one before, so half
 * of its files are dead, and there is one orphan for every ten files. Neither tool opens a data file, so each holds a
 * byte.
 */
final class AgedTable {
    private static final Path LOCAL = Checkout.ROOT.resolve("target/cleanup-benchmark/warehouse");
    private static final int COLUMNS = 10;
    private static final int COMMITS_IN_A_PARTITION = 10;
    private static final Pattern UNCOMPARED =
            Pattern.compile("(\\.metadata\\.json|\\.crc|version-hint\\.text|/)$|/_dredge_trash/");
    private static final Schema SCHEMA = new Schema(IntStream.rangeClosed(1, COLUMNS)
            .mapToObj(id -> required(id, id == 1 ? "day" : "c" + id, Types.LongType.get()))
            .toList());
    private static final PartitionSpec SPEC =
            PartitionSpec.builderFor(SCHEMA).identity("day").build();

    final int files;
    final int snapshots;
    final String name;
    private final Warehouse warehouse;
    private final Path folder;
    private final Path template;

    /** The metadata is written once, and kept under {@code target} for later runs. */
    AgedTable(Warehouse warehouse, int files, int snapshots) throws IOException {
        this.warehouse = warehouse;
        this.files = files;
        this.snapshots = snapshots;
        name = "t" + files + "_" + snapshots;
        folder = LOCAL.resolve("db").resolve(name);
        template = LOCAL.resolveSibling(name + (warehouse.isS3() ? "-s3-metadata" : "-metadata"));
        if (!Files.exists(template)) {
            FileSystemUtils.deleteRecursively(folder);
            if (warehouse.isS3()) {
                writeMetadataOnS3();
            } else {
                writeMetadata(new LocalIO());
            }
            Files.move(folder.resolve("metadata"), template);
        }
    }

    /** The root of a Hadoop catalog in which the table is {@code db.<name>}. A template names its files in full. */
    String catalogRoot() {
        return warehouse.isS3() ? warehouse.location() + "/cleanup" : "file:" + LOCAL;
    }

    String metadataFile() {
        return location() + "/metadata/v1.metadata.json";
    }

    /** Puts every file in place, a month old. */
    void reset() throws IOException {
        remove();
        int perCommit = files / snapshots;
        Stream<String> dataFiles = IntStream.range(0, snapshots)
                .parallel()
                .boxed()
                .flatMap(commit ->
                        IntStream.range(0, perCommit + perCommit / 10).mapToObj(number -> dataFile(commit, number)));
        if (warehouse.isS3()) {
            Instant then = Instant.now().minus(Duration.ofDays(30));
            for (Path file : LocalTableFiles.files(template.toString())) {
                warehouse.store().put(location() + "/metadata/" + file.getFileName(), Files.readAllBytes(file), then);
            }
            dataFiles.forEach(file -> warehouse.store().put(file, new byte[1], then));
        } else {
            FileSystemUtils.copyRecursively(template, Files.createDirectories(folder.resolve("metadata")));
            dataFiles.forEach(LocalTableFiles::put);
            LocalTableFiles.age(location());
        }
    }

    void remove() throws IOException {
        if (warehouse.isS3()) {
            warehouse.store().deleteFolder(location());
        }
        FileSystemUtils.deleteRecursively(folder);
    }

    /** The count and a hash of what is left, but for the trash and what each catalog writes at a commit. */
    String contents() {
        Stream<String> all = warehouse.isS3()
                ? warehouse.store().list(location()).stream().map(StoredFile::location)
                : LocalTableFiles.files(location()).stream().map(Path::toString);
        List<String> left = all.filter(UNCOMPARED.asPredicate().negate()).toList();
        return left.size() + " files, " + Integer.toHexString(left.hashCode());
    }

    private String location() {
        return catalogRoot() + "/db/" + name;
    }

    private String dataFile(int commit, int number) {
        UUID task = new UUID(commit * 0x9E3779B97F4A7C15L, (commit * 100_003L + number) * 0xC2B2AE3D27D4EB4FL);
        return location() + "/data/day=" + commit / COMMITS_IN_A_PARTITION + "/00000-" + number + "-" + task
                + "-0-00001.parquet";
    }

    private void writeMetadataOnS3() throws IOException {
        SlowStore store = warehouse.store();
        try (SchemeRoutingStorage storage = SchemeRoutingStorage.open(store.settings())) {
            writeMetadata(new StorageFileIO(storage));
        }
        Path metadata = Files.createDirectories(folder.resolve("metadata"));
        for (StoredFile file : store.list(location())) {
            Files.write(metadata.resolve(Locations.name(file.location())), store.get(file.location()));
        }
    }

    private void writeMetadata(FileIO io) {
        TableMetadata empty = TableMetadata.newTableMetadata(SCHEMA, SPEC, location(), Map.of());
        StaticTableOperations inMemory = new StaticTableOperations(empty, io) {
            private TableMetadata current = empty;

            @Override
            public TableMetadata current() {
                return current;
            }

            @Override
            public void commit(TableMetadata base, TableMetadata next) {
                current = TableMetadata.buildFrom(next).discardChanges().build();
            }

            @Override
            public String metadataFileLocation(String file) {
                return location() + "/metadata/" + file;
            }
        };
        BaseTable table = new BaseTable(inMemory, name, report -> {});
        for (int commit = 0; commit < snapshots; commit += 2) {
            List<DataFile> first = filesOf(commit);
            AppendFiles append = table.newAppend();
            first.forEach(append::appendFile);
            append.commit();
            OverwriteFiles overwrite = table.newOverwrite();
            first.forEach(overwrite::deleteFile);
            filesOf(commit + 1).forEach(overwrite::addFile);
            overwrite.commit();
        }
        TableMetadataParser.write(inMemory.current(), inMemory.io().newOutputFile(metadataFile()));
    }

    private List<DataFile> filesOf(int commit) {
        return IntStream.range(0, files / snapshots)
                .mapToObj(number -> DataFiles.builder(SPEC)
                        .withPath(dataFile(commit, number))
                        .withPartitionPath("day=" + commit / COMMITS_IN_A_PARTITION)
                        .withFileSizeInBytes(1)
                        .withMetrics(metrics(commit * 1_000_003L + number))
                        .build())
                .toList();
    }

    private static Metrics metrics(long seed) {
        Map<Integer, Long> counts = new HashMap<>();
        Map<Integer, ByteBuffer> bounds = new HashMap<>();
        for (int id = 2; id <= COLUMNS; id++) {
            counts.put(id, 1L);
            bounds.put(id, Conversions.toByteBuffer(Types.LongType.get(), seed * id));
        }
        return new Metrics(1L, counts, counts, Map.of(), Map.of(), bounds, bounds);
    }
}
