package io.dredge.iceberg.compaction;

import static io.dredge.iceberg.compaction.StockTable.BY_REGION;
import static io.dredge.iceberg.compaction.StockTable.SCHEMA;
import static io.dredge.iceberg.compaction.StockTable.STORAGE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.compaction.Compactable.FileScan;
import io.dredge.core.compaction.FileGroup;
import io.dredge.core.compaction.RewrittenGroup;
import io.dredge.tables.StepJson;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Deletes that were committed before a compaction's plan. */
class DeletesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"2,parquet", "2,avro", "2,orc", "3,parquet", "3,avro", "3,orc"})
    void areAppliedAndThenDropped(int version, String format) {
        StockTable table = new StockTable(folder, version, "write.format.default", format);
        table.deleteAt(table.append("eu", 0, 5), 0, 4);
        table.append("eu", 5, 10);
        table.deleteEqual(null, "id", 1L, 6L, 11L);
        table.append("eu", 10, 12);
        List<String> before = table.rows();

        Compaction compaction = Compaction.run(table);

        assertThat(table.rows()).isEqualTo(before);
        assertThat(table.ids()).containsExactly(2L, 3L, 5L, 7L, 8L, 9L, 10L, 11L);
        assertThat(table.files())
                .singleElement()
                .matches(file -> file.location().endsWith(format));
        assertThat(table.deleteFiles()).isEmpty();
        assertThat(compaction.sum(RewrittenGroup::deletedRows)).isEqualTo(4);
        assertThat(compaction.sum(
                        format.equals("parquet") ? RewrittenGroup::rowPathBytes : RewrittenGroup::pagePathBytes))
                .isZero();
    }

    @Test
    void aFileThatCoversTwoDataFilesStaysUntilBothAreRewritten() {
        StockTable table = new StockTable(folder, 2);
        table.deleteAt(List.of(table.append("eu", 0, 3), table.append("eu", 10, 13)), 1);

        Compaction.run(table, "where", "id < 10");
        assertThat(table.deleteFiles()).hasSize(1);
        assertThat(table.ids()).containsExactly(0L, 2L, 10L, 12L);

        Compaction.run(table, "where", "id >= 10");
        assertThat(table.deleteFiles()).isEmpty();
        assertThat(table.ids()).containsExactly(0L, 2L, 10L, 12L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void keepTheirReachAcrossSpecsAndNullPartitions(boolean move) {
        StockTable table = new StockTable(folder, 2);
        table.append(null, 0, 3);
        table.append(null, 3, 6);
        table.iceberg().updateSpec().addField("region").commit();
        DataFile withoutRegion = table.append(null, 0, 3);
        table.append(null, 3, 6);
        table.append("eu", 0, 3);
        table.append("eu", 3, 6);
        table.deleteEqual(null, "id", 1L);
        table.deleteEqual(withoutRegion, "id", 4L);
        List<String> before = table.rows();

        Compaction compaction = Compaction.run(table, "rewriteOldSpecs", move);

        assertThat(compaction.batch).hasSize(3);
        assertThat(table.rows()).hasSize(14).isEqualTo(before);
        assertThat(table.files())
                .hasSize(3)
                .filteredOn(file -> file.specId() == 0)
                .hasSize(move ? 0 : 1);
        assertThat(table.deleteFiles()).isEmpty();
    }

    @Test
    void aDeleteOnADroppedColumnStillApplies() {
        StockTable table = new StockTable(folder, 2);
        table.append("eu", 0, 2);
        table.append("eu", 2, 4);
        table.deleteEqual(null, "note", "note 2");
        table.iceberg().updateSchema().deleteColumn("note").commit();

        Compaction.run(table);

        assertThat(table.ids()).containsExactly(0L, 1L, 3L);
        assertThat(table.deleteFiles()).isEmpty();
    }

    @Test
    void aNullKeyHitsNullsAndColumnsThatAFileLacks() {
        StockTable table = new StockTable(folder, 2);
        table.append("eu", 0, 2);
        table.iceberg()
                .updateSchema()
                .addColumn("tier", Types.IntegerType.get())
                .commit();
        table.append(List.of(table.row(2L, "eu", "", 0), table.row(3L, "eu", "", null)));
        table.deleteEqual(null, "tier", (Object) null);

        Compaction.run(table);

        assertThat(table.ids()).containsExactly(2L);
    }

    @Test
    void whereChoosesFilesAndLosesNoDelete() {
        StockTable table = new StockTable(folder, SCHEMA, BY_REGION, 2);
        DataFile file = table.append("eu", 0, 10);
        DataFile other = table.append("us", 10, 20);
        table.deleteEqual(file, "id", 9L);

        Compaction.run(table, "where", "region = 'eu' and id < 2");

        assertThat(table.ids()).hasSize(19).doesNotContain(9L);
        assertThat(table.files())
                .extracting(DataFile::location)
                .contains(other.location())
                .doesNotContain(file.location());
    }

    @Test
    void aGroupWithNoRowLeftBecomesNoFile() {
        StockTable table = new StockTable(folder, 3);
        table.deleteAt(List.of(table.append("eu", 0, 2), table.append("eu", 2, 4)), 0, 1);

        Compaction.run(table);

        assertThat(table.files()).isEmpty();
        assertThat(table.deleteFiles()).isEmpty();
    }

    @Test
    void thoseThatHitNothingAreDroppedWithoutARewrite() {
        StockTable table = new StockTable(folder, 2);
        DataFile file = table.append("eu", 0, 2);
        table.deleteEqual(null, "id", 77L);
        assertThat(scanFiles(table).hasDeadDeletes()).isTrue();

        assertThat(new Compaction(table).commit().droppedDeleteFiles()).isEqualTo(1);

        assertThat(table.files()).extracting(DataFile::location).containsExactly(file.location());
        assertThat(scanFiles(table).hasDeadDeletes()).isFalse();
    }

    @Test
    void moreKeysThanFitInMemoryAreMatchedInSeveralPasses() {
        StockTable table = new StockTable(folder, 2);
        table.append("eu", 0, 3_000);
        table.deleteEqual(
                null,
                "note",
                LongStream.range(0, 3_000).mapToObj(id -> "note " + 2 * id).toArray());
        table.append("eu", 3_000, 6_000);
        table.deleteEqual(null, "note", "note 3001", "note 2");
        FileScan fileScan = scanFiles(table);
        GroupInputs group = StepJson.read(
                fileScan.describe(new FileGroup("", fileScan.partitions().get(0).files())), GroupInputs.class);

        List<RoaringBitmap> removed =
                new DeletedPositions(table.context(STORAGE).metadata(), STORAGE, group, 16 << 10).find();

        assertThat(removed.get(0).toArray())
                .hasSize(1_500)
                .doesNotContain(1, 2_999)
                .contains(0, 2_998);
        assertThat(removed.get(1).toArray()).containsExactly(1);
    }

    private static FileScan scanFiles(StockTable table) {
        return new IcebergCompaction(table.context(STORAGE)).scanFiles(Compaction.options());
    }
}
