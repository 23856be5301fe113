package io.dredge.iceberg.compaction;

import static io.dredge.iceberg.compaction.StockTable.BY_REGION;
import static io.dredge.iceberg.compaction.StockTable.SCHEMA;
import static io.dredge.iceberg.compaction.StockTable.STORAGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.compaction.Compactable.Committed;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.storage.ForwardingStorage;
import io.dredge.storage.Storage;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens between a compaction's rewrite and the end of its commit. */
class ConcurrentChangesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"2,parquet", "2,avro", "3,parquet"})
    void positionDeletesAreCarriedOverOnEveryRetry(int version, String format) {
        StockTable table =
                new StockTable(folder, version, "write.format.default", format, "commit.retry.min-wait-ms", "1");
        DataFile first = table.append("eu", 0, 5);
        DataFile second = table.append("eu", 5, 10);
        table.deleteAt(first, 0);
        Compaction compaction = new Compaction(table);
        table.deleteAt(first, 3);
        int[] races = {0};

        Committed committed = compaction.commit(table.context(atCommit(write -> {
            if (races[0] < 3) {
                table.deleteAt(second, races[0]++);
            }
            return write.getAsBoolean();
        })));

        assertThat(table.ids()).containsExactly(1L, 2L, 4L, 8L, 9L);
        assertThat(committed.carriedDeletes()).isEqualTo(4);
        assertThat(committed.redone()).isEmpty();
        assertThat(table.files()).singleElement().matches(file -> file.recordCount() == 9);
        assertThat(table.deleteFiles()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sort", "zorder"})
    void positionDeletesFollowTheirRowsThroughASort(String strategy) {
        StockTable table = new StockTable(folder, 3, "write.delete.mode", "merge-on-read");
        DataFile first = table.append("eu", 0, 4);
        DataFile second = table.append("us", 4, 8);
        table.deleteAt(second, 0);
        Compaction compaction =
                new Compaction(table, "strategy", strategy, "columns", List.of("region desc", "id desc"));
        table.deleteAt(List.of(first, second), 1);
        List<String> before = table.rows();

        Committed committed = compaction.commit();

        assertThat(table.rows()).hasSize(5).isEqualTo(before);
        assertThat(committed.carriedDeletes()).isEqualTo(2);
        assertThat(committed.leftovers()).hasSize(1);
    }

    @Test
    void anEqualityDeleteStaysAndReachesTheNewFile() {
        StockTable table = new StockTable(folder, 2);
        table.append("eu", 1, 3);
        table.append("eu", 3, 4);
        Compaction compaction = new Compaction(table);
        table.deleteEqual(null, "id", 2L);
        table.append("eu", 4, 5);

        compaction.commit();

        assertThat(table.ids()).containsExactly(1L, 3L, 4L);
        assertThat(table.files()).hasSize(2);
        assertThat(table.deleteFiles()).hasSize(1);
    }

    @Test
    void rowsDoNotMoveOutOfAnEqualityDeletesReach() {
        StockTable table = new StockTable(folder, SCHEMA, BY_REGION, 2);
        DataFile file = table.append("eu", 0, 3);
        table.iceberg().updateSpec().removeField("region").commit();
        Compaction compaction = new Compaction(table, "rewriteOldSpecs", true);
        table.deleteEqual(file, "id", 1L);

        assertThat(compaction.commit().refused()).containsExactly(0);
        assertThat(table.ids()).containsExactly(0L, 2L);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aFileThatAWriterReplacedIsLeftOut(int version) {
        StockTable table = new StockTable(folder, version);
        table.append("eu", 0, 2);
        DataFile replaced = table.append("eu", 2, 4);
        table.append("eu", 4, 6);
        Compaction compaction = new Compaction(table);
        table.iceberg()
                .newOverwrite()
                .deleteFile(replaced)
                .addFile(table.write(FileFormat.PARQUET, List.of(table.row(3L, "eu", "changed"))))
                .commit();
        List<String> before = table.rows();

        Committed committed = compaction.commit();

        assertThat(table.rows()).hasSize(5).isEqualTo(before);
        assertThat(table.files()).hasSize(2);
        assertThat(committed.redone().get(0).files()).isEqualTo(2);
        assertThat(committed.leftovers()).hasSize(1).doesNotContainAnyElementsOf(locations(table));
    }

    @Test
    void aGroupThatIsRefusedDoesNotHoldBackTheOthers() {
        StockTable table = new StockTable(folder, SCHEMA, BY_REGION, 2);
        table.append("eu", 0, 1);
        DataFile removed = table.append("eu", 1, 2);
        table.append("us", 2, 3);
        table.append("us", 3, 4);
        Compaction compaction = new Compaction(table);
        table.iceberg().newDelete().deleteFile(removed).commit();

        assertThat(compaction.commit().refused()).hasSize(1);
        assertThat(table.ids()).containsExactly(0L, 2L, 3L);
        assertThat(table.files()).hasSize(2);
    }

    @Test
    void aRollbackRefusesTheCommit() {
        StockTable table = twoFiles(2);
        long beforeDelete = table.iceberg().currentSnapshot().snapshotId();
        table.deleteEqual(null, "id", 1L);
        Compaction compaction = new Compaction(table);
        table.iceberg().manageSnapshots().rollbackTo(beforeDelete).commit();

        assertFails(compaction::commit, ErrorCode.COMMIT_REFUSED, "rolled back");
        assertThat(table.ids()).containsExactly(0L, 1L, 2L, 3L);
    }

    @Test
    void expiredHistoryRefusesTheCommit() {
        StockTable table = twoFiles(2);
        Compaction compaction = new Compaction(table);
        table.append("eu", 4, 5);
        table.append("eu", 5, 6);
        table.iceberg().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

        assertFails(compaction::commit, ErrorCode.COMMIT_REFUSED, "expired");
        assertThat(table.files()).hasSize(4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLostReplyDeletesNothingAndTheNextAttemptSettlesIt(boolean landed) {
        StockTable table = twoFiles(2);
        Compaction compaction = new Compaction(table);
        table.deleteAt(table.files().get(0), 0);
        List<String> before = table.rows();
        BooleanSupplier[] late = new BooleanSupplier[1];
        Storage silent = atCommit(write -> {
            late[0] = write;
            throw new DredgeException(ErrorCode.STORAGE_FAILED, "no answer");
        });

        assertFails(() -> compaction.commit(table.context(silent)), ErrorCode.COMMIT_UNKNOWN, "not known");
        if (landed) {
            assertThat(late[0].getAsBoolean()).isTrue();
        }
        assertThat(compaction.commit().refused()).isEmpty();

        assertThat(table.rows()).isEqualTo(before);
        assertThat(table.files()).hasSize(1);
        assertThat(table.iceberg().snapshots()).hasSize(4);
    }

    @Test
    void aGroupThatArrivesTwiceIsCommittedOnce() {
        StockTable table = twoFiles(2);
        Compaction compaction = new Compaction(table);
        compaction.batch.add(compaction.batch.get(0));

        compaction.commit();

        assertThat(table.ids()).containsExactly(0L, 1L, 2L, 3L);
    }

    @Test
    void aFileThatIsListedTwiceIsLeftAlone() {
        StockTable table = twoFiles(2);
        DataFile twice = table.append(table.append("eu", 9, 10));

        Compaction.run(table);

        assertThat(locations(table))
                .hasSize(3)
                .filteredOn(twice.location()::equals)
                .hasSize(2);
    }

    @Test
    void rowIdsThatAWriterAssignsDuringTheCommitAreKept() {
        StockTable table = twoFiles(2);
        table.iceberg().updateProperties().set("format-version", "3").commit();
        Compaction compaction = new Compaction(table);
        Storage racing = atCommit(write -> {
            if (table.files().size() == 2) {
                table.append("eu", 4, 5);
            }
            return write.getAsBoolean();
        });

        assertFails(() -> compaction.commit(table.context(racing)), ErrorCode.COMMIT_REFUSED, "changed");
        List<String> before = table.rows();
        Compaction.run(table);
        assertThat(table.rows()).isEqualTo(before);
    }

    private StockTable twoFiles(int version) {
        StockTable table = new StockTable(folder, version);
        table.append("eu", 0, 2);
        table.append("eu", 2, 4);
        return table;
    }

    private static List<String> locations(StockTable table) {
        return table.files().stream().map(DataFile::location).toList();
    }

    /** Storage in which {@code around} decides when the write that commits is made. */
    private static Storage atCommit(Predicate<BooleanSupplier> around) {
        return new ForwardingStorage() {
            @Override
            protected Storage target(Operation operation, String location) {
                return STORAGE;
            }

            @Override
            public boolean writeIfAbsent(String location, byte[] content) {
                return around.test(() -> STORAGE.writeIfAbsent(location, content));
            }
        };
    }

    static void assertFails(ThrowingCallable call, ErrorCode code, String message) {
        assertThatThrownBy(call)
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        DredgeException.class, e -> assertThat(e.code()).isEqualTo(code));
    }
}
