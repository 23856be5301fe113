package io.dredge.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.github.luben.zstd.Zstd;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.rewrite.encoding.ByteSink;
import io.dredge.rewrite.format.Codecs;
import io.dredge.rewrite.model.MergeRequest;
import io.dredge.rewrite.model.OutputFile;
import io.dredge.rewrite.model.RewriteInput;
import io.dredge.rewrite.model.RewriteResult;
import io.dredge.rewrite.model.RowOrder;
import io.dredge.rewrite.model.WriteOptions;
import io.dredge.storage.CountingStorage;
import io.dredge.storage.ForwardingStorage;
import io.dredge.storage.ForwardingStorage.Operation;
import io.dredge.storage.LocalStorage;
import io.dredge.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** What the output looks like, which path its bytes took, and what it cost in requests. */
class OutputLayoutTest {
    private static final MessageType SCHEMA = TestFolder.schema("required int64 id; optional binary kind (STRING);");

    @TempDir
    Path path;

    private TestFolder folder;

    @BeforeEach
    void createFolder() {
        folder = new TestFolder(path);
    }

    @Test
    void joinsSmallFilesIntoOneRowGroupOfFullPagesWithOneRequestForEach() throws IOException {
        CountingStorage storage = new CountingStorage(new LocalStorage());

        RewriteResult result = new RewriteEngine(storage)
                .merge(folder.request(SCHEMA, WriteOptions.builder().pageRows(2_000), inputs(40, 100)));

        assertThat(storage.count(ForwardingStorage.Operation.READ)).isEqualTo(40);
        try (ParquetFileReader reader =
                ReferenceReader.open(result.files().get(0).location())) {
            assertThat(reader.getRowGroups()).hasSize(1);
            for (ColumnChunkMetaData chunk : reader.getRowGroups().get(0).getColumns()) {
                assertThat(reader.readOffsetIndex(chunk).getPageCount()).isEqualTo(2);
            }
        }
    }

    @Test
    void copiesFullPagesAndDecodesOnlyTheOneThatLosesARow() {
        RewriteInput input = inputs(1, 200_000).get(0);

        RewriteResult whole = folder.merge(SCHEMA, input);
        RewriteResult shorter = folder.merge(SCHEMA, input.without(RoaringBitmap.bitmapOf(100_500)));

        assertThat(whole.copiedBytes()).isGreaterThan(3 * whole.decodedBytes());
        assertThat(whole.remappedBytes()).isPositive();
        assertThat(shorter.decodedBytes() - whole.decodedBytes()).isBetween(input.size() / 12, input.size() / 9);
    }

    @Test
    void copiesPagesOfValuesThatAreTooLongForStatistics() {
        Random random = new Random(1);
        List<Row> rows = LongStream.range(0, 600)
                .mapToObj(id -> Row.of(id, random.nextLong() + "x".repeat(9_000)))
                .toList();
        RewriteInput input =
                folder.write(SCHEMA, rows, writer -> writer.withStatisticsTruncateLength(Integer.MAX_VALUE));

        RewriteResult result = folder.merge(SCHEMA, input);

        assertThat(result.copiedBytes()).isPositive();
        assertThat(ReferenceReader.read(result)).isEqualTo(rows);
        result.files().forEach(StatisticsVerifier::checkMetadata);
    }

    @Test
    void storesIdsThatDoNotShrinkInFramesThatZstandardReads() {
        for (int size : new int[] {1, 128 << 10, 300_000}) {
            byte[] content = new byte[size];
            new Random(size).nextBytes(content);
            ByteSink raw = new ByteSink();
            raw.write(content, 0, size);
            ByteSink frame = new ByteSink();

            Codecs.store(CompressionCodecName.ZSTD, raw, frame);

            assertThat(Zstd.decompress(frame.toBytes(), size)).isEqualTo(content);
        }
    }

    @Test
    void aTextDictionaryPassesItsUsualSizeWhileItsValuesComeBackUnlessTheTableSetsOne() {
        Random random = new Random(1);
        List<Row> rows = LongStream.range(0, 40_000)
                .mapToObj(id -> Row.of(id, "x".repeat(600) + random.nextInt(5_000)))
                .toList();
        List<RewriteInput> inputs = List.of(folder.write(SCHEMA, rows, writer -> {}));

        RewriteResult usual = TestFolder.ENGINE.merge(folder.request(SCHEMA, WriteOptions.builder(), inputs));
        RewriteResult limited = TestFolder.ENGINE.merge(
                folder.request(SCHEMA, WriteOptions.builder().dictionarySize(2 << 20), inputs));

        assertThat(hasPlainText(usual)).isFalse();
        assertThat(hasPlainText(limited)).isTrue();
        assertThat(ReferenceReader.read(usual)).isEqualTo(rows);
        usual.files().forEach(StatisticsVerifier::checkMetadata);
    }

    private static boolean hasPlainText(RewriteResult result) {
        return result.files()
                .get(0)
                .footer()
                .getBlocks()
                .get(0)
                .getColumns()
                .get(1)
                .getEncodingStats()
                .hasNonDictionaryEncodedPages();
    }

    @Test
    void gzipReadsTheIdsThatAreStoredAsTheyAre() {
        Random random = new Random(1);
        List<Row> rows = LongStream.range(0, 20_000)
                .mapToObj(id -> Row.of(id, "kind " + random.nextInt(256)))
                .toList();

        RewriteResult result = TestFolder.ENGINE.merge(folder.request(
                SCHEMA,
                WriteOptions.builder().codec(CompressionCodecName.GZIP).pageRows(2_000),
                List.of(folder.write(SCHEMA, rows, writer -> {}))));

        assertThat(ReferenceReader.read(result)).isEqualTo(rows);
    }

    @ParameterizedTest
    @EnumSource(names = {"UNCOMPRESSED", "SNAPPY", "GZIP", "LZ4", "LZ4_RAW", "ZSTD"})
    void writesTheCodecThatIsAskedFor(CompressionCodecName codec) {
        List<RewriteInput> inputs = inputs(1, 3_000);

        RewriteResult result = TestFolder.ENGINE.merge(
                folder.request(SCHEMA, WriteOptions.builder().codec(codec), inputs));

        OutputFile file = result.files().get(0);
        assertThat(file.footer().getBlocks().get(0).getColumns()).allMatch(chunk -> chunk.getCodec() == codec);
        assertThat(ReferenceReader.read(folder.merge(SCHEMA, RewriteInput.of(file.location(), file.size()))))
                .isEqualTo(ReferenceReader.read(inputs.get(0).location()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rollsOverNearTheFileSize(boolean sorted) {
        MergeRequest merge = folder.request(
                SCHEMA, WriteOptions.builder().fileSize(100_000).rowGroupSize(40_000), inputs(10, 8_000));

        List<OutputFile> files = TestFolder.ENGINE
                .merge(sorted ? merge.orderedBy(RowOrder.zOrder(List.of(ColumnPath.get("id")))) : merge)
                .files();

        assertThat(files).hasSizeGreaterThan(4);
        assertThat(files.subList(0, files.size() - 1))
                .allSatisfy(file -> assertThat(file.size()).isBetween(75_000L, 125_000L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void stopsWhenInterruptedAndLeavesNoFile(boolean sorted) {
        Thread caller = Thread.currentThread();
        Storage storage = new ForwardingStorage() {
            @Override
            protected Storage target(Operation operation, String location) {
                if (operation == Operation.WRITE) {
                    caller.interrupt();
                }
                return new LocalStorage();
            }
        };
        Path outputs = path.resolve("outputs");
        MergeRequest merge = MergeRequest.of(
                inputs(2, 100), SCHEMA, WriteOptions.builder().build(), number -> outputs + "/" + number);
        MergeRequest request = sorted ? merge.orderedBy(RowOrder.zOrder(List.of(ColumnPath.get("id")))) : merge;

        Throwable thrown = catchThrowable(() -> new RewriteEngine(storage).merge(request));

        assertThat(Thread.interrupted()).isTrue();
        assertThat(thrown)
                .isInstanceOfSatisfying(
                        DredgeException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.FENCED));
        assertThat(outputs.toFile().list()).isNullOrEmpty();
    }

    private List<RewriteInput> inputs(int files, int rows) {
        Random random = new Random(1);
        List<RewriteInput> inputs = new ArrayList<>();
        for (int file = 0; file < files; file++) {
            List<Row> content = Stream.generate(() -> Row.of(random.nextLong(), "kind " + random.nextInt(4)))
                    .limit(rows)
                    .toList();
            inputs.add(folder.write(SCHEMA, content, writer -> {}));
        }
        return inputs;
    }
}
