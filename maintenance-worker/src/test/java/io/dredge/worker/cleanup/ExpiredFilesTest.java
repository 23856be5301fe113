package io.dredge.worker.cleanup;

import static io.dredge.worker.cleanup.CleanupFixture.STORAGE;
import static io.dredge.worker.cleanup.CleanupFixture.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.error.ErrorCode;
import io.dredge.storage.ForwardingStorage.Operation;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.GenericStatisticsFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which files go with an expired snapshot, and which stay. */
class ExpiredFilesTest {
    private final CleanupFixture fixture = new CleanupFixture();
    private String warehouse;
    private CleanupTable table;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        warehouse = "file://" + folder;
        table = fixture.table(warehouse + "/t");
    }

    @Test
    void aDeadDeleteFileGoesAndOneInUseStays() {
        table.append();
        DeleteFile live = CleanupTable.deletes(table.put("data/live.parquet"))
                .ofEqualityDeletes(1)
                .build();
        DeleteFile dead = CleanupTable.deletes(table.put("data/dead.parquet"))
                .ofPositionDeletes()
                .build();
        table.iceberg().manageSnapshots().createTag("first", table.head()).commit();
        table.iceberg().newRowDelta().addDeletes(live).addDeletes(dead).commit();
        table.iceberg().newRewrite().deleteFile(dead).commit();

        fixture.expireAll(table);
        assertThat(table.content())
                .isEqualTo(table.needed())
                .contains(live.location())
                .doesNotContain(dead.location());
    }

    @Test
    void aFileOfDeletionVectorsStaysUntilItsLastVectorIsDead() {
        CleanupTable table = fixture.table(warehouse + "/v3", "format-version", "3");
        String shared = table.put("data/vectors.puffin");
        DeleteFile first = vector(shared, table.append(), 0);
        DeleteFile second = vector(shared, table.append(), 2);
        table.iceberg()
                .newRowDelta()
                .addDeletes(first)
                .addDeletes(second)
                .validateFromSnapshot(table.head())
                .commit();

        table.iceberg().newRewrite().deleteFile(first).commit();
        fixture.expireAll(table);
        assertThat(table.content()).isEqualTo(table.needed()).contains(shared);

        table.iceberg().newRewrite().deleteFile(second).commit();
        fixture.expireAll(table);
        assertThat(table.content()).isEqualTo(table.needed()).doesNotContain(shared);
    }

    @Test
    void statisticsAndHadoopsChecksumsGoWithTheirFiles() {
        DataFile file = CleanupTable.describe(table.put("data/a.parquet"));
        table.put("data/.a.parquet.crc");
        table.append(List.of(file));
        table.iceberg()
                .updateStatistics()
                .setStatistics(new GenericStatisticsFile(table.head(), table.put("metadata/a.stats"), 4, 0, List.of()))
                .commit();
        table.delete(file);

        fixture.expireAll(table);
        assertThat(table.content()).isEqualTo(table.needed());
    }

    @Test
    void anImportedFileOutsideTheTableStays() {
        DataFile imported = CleanupTable.describe(CleanupTable.write(warehouse + "/t_source/a.parquet"));
        table.append(List.of(imported));
        table.delete(imported);

        assertThat(fixture.expireAll(table)).containsEntry("filesOutsideTable", 1L);
        assertThat(STORAGE.stat(imported.location())).isPresent();
    }

    @Test
    void aFileThatATableInTheSameFolderReadsStays() {
        DataFile shared = table.append();
        fixture.table(warehouse + "/t/copy").append(List.of(shared));
        table.delete(shared);

        assertThat(fixture.expireAll(table)).containsEntry("filesReadByOtherTables", 1L);
        assertThat(table.content()).contains(shared.location());
    }

    @Test
    void metadataFilesGoOnceTheyHaveLeftTheLogUnlessTheTableKeepsThem() {
        CleanupTable tidy = fixture.table(warehouse + "/tidy", "write.metadata.previous-versions-max", "1");
        CleanupTable keeper = fixture.table(
                warehouse + "/keeper",
                "write.metadata.previous-versions-max",
                "1",
                "write.metadata.delete-after-commit.enabled",
                "false");
        for (CleanupTable each : List.of(tidy, keeper)) {
            each.commit(4);
            fixture.expireAll(each);
        }
        assertThat(tidy.stored()).filteredOn(file -> file.endsWith(".json")).hasSize(3);
        assertThat(keeper.stored()).filteredOn(file -> file.endsWith(".json")).hasSize(6);
    }

    @Test
    void aTableThatForbidsGarbageCollectionIsRefused() {
        table.delete(table.append());
        table.iceberg().updateProperties().set("gc.enabled", "false").commit();
        Set<String> before = table.stored();
        fixture.passDays(9);

        assertFails(ErrorCode.TABLE_NOT_MAINTAINABLE, "gc.enabled", () -> fixture.expireAll(table));
        assertFails(ErrorCode.TABLE_NOT_MAINTAINABLE, "gc.enabled", () -> fixture.removeOrphans(table));
        assertThat(table.stored()).isEqualTo(before);
    }

    @Test
    void aManifestCutShortAtAnyPointStopsBothJobs() {
        table.delete(table.append());
        table.append();
        table.put("data/orphan.parquet");
        String manifest = table.iceberg()
                .currentSnapshot()
                .allManifests(table.iceberg().io())
                .get(0)
                .path();
        byte[] whole = STORAGE.readAll(manifest);
        Set<String> before = table.stored();
        fixture.passDays(9);
        for (int length : new int[] {0, 3, whole.length / 2, endOfHeader(whole), whole.length - 17, whole.length - 1}) {
            STORAGE.write(manifest, Arrays.copyOf(whole, length));
            assertFails(ErrorCode.CORRUPT_FILE, manifest, () -> fixture.expireAll(table));
            assertFails(ErrorCode.CORRUPT_FILE, manifest, () -> fixture.removeOrphans(table));
        }
        assertThat(table.stored()).isEqualTo(before);
    }

    @Test
    void eachManifestIsReadOnceAndNoDataFileAtAll() {
        table.commit(5).subList(0, 2).forEach(table::delete);
        Queue<String> read = new ConcurrentLinkedQueue<>();
        fixture.storage.before = (operation, location) -> {
            if ((operation == Operation.READ || operation == Operation.STAT) && !location.endsWith(".json")) {
                read.add(location);
            }
        };
        fixture.expireAll(table);
        assertThat(read).hasSize(7 + 7).doesNotHaveDuplicates().allMatch(file -> file.endsWith(".avro"));
    }

    private static DeleteFile vector(String location, DataFile of, long offset) {
        return CleanupTable.deletes(location)
                .ofPositionDeletes()
                .withReferencedDataFile(of.location())
                .withContentOffset(offset)
                .withContentSizeInBytes(2)
                .build();
    }

    /** An Avro file's header ends with the same 16 bytes as each of its blocks. */
    private static int endOfHeader(byte[] avro) {
        int end = 16;
        while (!Arrays.equals(avro, end - 16, end, avro, avro.length - 16, avro.length)) {
            end++;
        }
        return end;
    }
}
