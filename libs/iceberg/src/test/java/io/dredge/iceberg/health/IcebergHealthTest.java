package io.dredge.iceberg.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.compaction.CompactionPartition;
import io.dredge.core.inspection.Finding;
import io.dredge.core.inspection.TableInspection;
import io.dredge.core.inspection.TablePropertySetting;
import io.dredge.core.table.Format;
import io.dredge.core.table.TableRef;
import io.dredge.core.table.Writers;
import io.dredge.iceberg.catalog.FolderTableBackend;
import io.dredge.iceberg.catalog.IcebergContext;
import io.dredge.iceberg.compaction.IcebergCompaction;
import io.dredge.storage.CountingStorage;
import io.dredge.storage.ForwardingStorage.Operation;
import io.dredge.storage.LocalStorage;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The tables list files that do not exist, which also shows that health opens none. */
class IcebergHealthTest {
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.required(1, "id", Types.IntegerType.get()),
            Types.NestedField.optional(2, "day", Types.IntegerType.get()));

    @TempDir
    Path folder;

    private final CountingStorage storage = new CountingStorage(new LocalStorage());
    private IcebergContext context;
    private Table table;

    @Test
    void readsOnlyTheManifestsThatAreNew() {
        create(2);
        IntStream.range(0, 30)
                .forEach(id -> table.newFastAppend().appendFile(data(0, id, id)).commit());
        TableInspection first = inspect(null);
        assertThat(storage.count(Operation.READ)).isEqualTo(1 + 30);

        DataFile added = data(1, 0, 9);
        table.newFastAppend().appendFile(added).commit();
        TableInspection second = inspect(first.memo());

        assertThat(storage.locations(Operation.READ))
                .containsExactly(
                        table.currentSnapshot().manifestListLocation(),
                        table.currentSnapshot().dataManifests(table.io()).get(0).path());
        assertThat(storage.count(Operation.LIST) + storage.count(Operation.STAT))
                .isZero();
        assertThat(second.partitions())
                .containsExactlyInAnyOrderElementsOf(inspect(null).partitions());
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "2, 1", "2, 2", "3, 1"})
    void seesFilesAndDeletesAsCompactionDoes(int formatVersion, long seed) {
        create(formatVersion);
        Random random = new Random(seed);
        List<DataFile> live = new ArrayList<>();
        Set<DataFile> withVector = new HashSet<>();
        TableInspection inspection = inspect(null);
        for (int step = 0; step < 25; step++) {
            int choice = live.size() < 3 ? 0 : random.nextInt(formatVersion == 1 ? 3 : 7);
            DataFile chosen = choice < 2 ? data(random.nextInt(3), 0, 9) : live.get(random.nextInt(live.size()));
            if (choice < 2) {
                table.newAppend().appendFile(chosen).commit();
                live.add(chosen);
            } else if (choice == 2) {
                table.newDelete().deleteFile(chosen).commit();
                live.remove(chosen);
            } else if (choice < 5 || formatVersion == 2 || withVector.add(chosen)) {
                table.newRowDelta()
                        .addDeletes(deletes(chosen, choice, formatVersion))
                        .validateFromSnapshot(table.currentSnapshot().snapshotId())
                        .commit();
            }
            inspection = inspect(inspection.memo());

            assertThat(comparable(inspection.partitions().stream()
                            .map(TableInspection.Part::files)
                            .toList()))
                    .isEqualTo(comparable(new IcebergCompaction(context)
                            .scanFiles(CompactionOptions.DEFAULTS)
                            .partitions()));
        }
    }

    @Test
    void measuresOverlapInTheSortColumnThroughAChangeOfItsType() {
        create(2);
        table.newAppend()
                .appendFile(data(0, 0, 9))
                .appendFile(data(0, 10, 19))
                .appendFile(data(0, 15, 29))
                .commit();
        TableInspection unsorted = inspect(null);
        assertThat(unsorted.partitions().get(0).overlap()).isNull();

        table.replaceSortOrder().asc("id").commit();
        TableInspection sorted = inspect(unsorted.memo());
        table.updateSchema()
                .updateColumn("id", Types.LongType.get())
                .updateColumn("day", Types.LongType.get())
                .commit();

        assertThat(sorted.arrangement()).isEqualTo(new TableInspection.Arrangement(List.of("day"), List.of("id")));
        assertThat(sorted.partitions().get(0).overlap()).isEqualTo(1 / 3.0);
        assertThat(inspect(sorted.memo()).partitions()).isEqualTo(sorted.partitions());
    }

    @Test
    void countsTheFilesOfAPartitioningWhoseColumnIsGone() {
        create(2);
        table.newAppend().appendFile(data(0, 0, 9)).appendFile(data(1, 0, 9)).commit();
        table.updateSpec().removeField("day").commit();
        table.updateSchema().deleteColumn("day").commit();

        assertThat(inspect(null).partitions().stream()
                        .mapToInt(part -> part.files().files().size())
                        .sum())
                .isEqualTo(2);
    }

    @Test
    void asksForACompactionOnceDeleteFilesHitNothing() {
        create(2);
        DataFile file = data(0, 0, 9);
        RowDelta delta = table.newRowDelta().addRows(file);
        IntStream.range(0, 20).forEach(count -> delta.addDeletes(deletes(file, 3, 2)));
        delta.commit();

        assertThat(inspect(null).extras().findings())
                .extracting(Finding::code, Finding::job)
                .containsExactly(tuple("dead_deletes", "compact"));
    }

    @Test
    void readsTheTablesOwnPropertiesWithoutAStorageCall() {
        create(2);
        table.updateProperties()
                .set("write.target-file-size-bytes", "134217728")
                .set("history.expire.max-snapshot-age-ms", Long.toString(Long.MAX_VALUE))
                .set("history.expire.min-snapshots-to-keep", "3")
                .commit();
        storage.reset();

        assertThat(new IcebergHealth(context).settings())
                .extracting(TablePropertySetting::value)
                .containsExactlyInAnyOrder("128MB", "36500d", "3");
        assertThat(storage.count(Operation.READ)).isZero();
    }

    private void create(int formatVersion) {
        String location = "file://" + folder;
        TableMetadata metadata = TableMetadata.newTableMetadata(
                SCHEMA,
                PartitionSpec.builderFor(SCHEMA).identity("day").build(),
                SortOrder.unsorted(),
                location,
                Map.of("format-version", Integer.toString(formatVersion)));
        TableRef ref = new TableRef(
                UUID.randomUUID(), "lake.db.t", Format.ICEBERG, location, Writers.COORDINATED, true, false);
        context = new IcebergContext(ref, FolderTableBackend.create(storage, metadata), storage);
        table = context.table();
    }

    private TableInspection inspect(TableInspection.@Nullable Memo memo) {
        IcebergContext fresh = new IcebergContext(
                context.ref(), new FolderTableBackend(storage, context.ref().location()), storage);
        storage.reset();
        return new IcebergHealth(fresh).inspect(CompactionOptions.DEFAULTS, memo);
    }

    private DataFile data(int day, int lowest, int highest) {
        return DataFiles.builder(table.spec())
                .withPath(table.location() + "/data/" + UUID.randomUUID() + ".parquet")
                .withPartitionPath("day=" + day)
                .withFileSizeInBytes(1_000)
                .withMetrics(new Metrics(1_009L, null, null, null, null, bound(lowest), bound(highest)))
                .build();
    }

    /** Kinds 3 and 4 are by equality, 5 is for one file, and 6 is for its partition where the version allows that. */
    private DeleteFile deletes(DataFile target, int kind, int formatVersion) {
        FileMetadata.Builder builder = FileMetadata.deleteFileBuilder(table.spec())
                .withPartition(target.partition())
                .withPath(table.location() + "/data/" + UUID.randomUUID() + ".parquet")
                .withFileSizeInBytes(100)
                .withRecordCount(37);
        if (kind < 5) {
            return builder.ofEqualityDeletes(1).build();
        }
        builder.ofPositionDeletes();
        if (formatVersion == 3) {
            builder.withFormat(FileFormat.PUFFIN).withContentOffset(4).withContentSizeInBytes(50);
        }
        return (kind == 5 || formatVersion == 3 ? builder.withReferencedDataFile(target.location()) : builder).build();
    }

    private static Map<Integer, ByteBuffer> bound(int id) {
        return Map.of(1, Conversions.toByteBuffer(Types.IntegerType.get(), id));
    }

    private static List<String> comparable(List<CompactionPartition> partitions) {
        return partitions.stream()
                .flatMap(partition -> partition.files().stream()
                        .map(file -> partition.name() + " " + partition.lastWritten() + " " + file.deleteFiles() + " "
                                + file.deletedRows()))
                .sorted()
                .toList();
    }
}
