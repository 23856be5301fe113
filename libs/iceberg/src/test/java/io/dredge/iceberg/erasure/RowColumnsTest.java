package io.dredge.iceberg.erasure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.iceberg.compaction.StockTable;
import io.dredge.iceberg.files.RowFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.util.Utf8;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.orc.GenericOrcWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.roaringbitmap.RoaringBitmap;

class RowColumnsTest {
    @Test
    void theRowsThatStayKeepTextThatIsNotUtf8(@TempDir Path folder) throws IOException {
        StockTable table = new StockTable(folder, 2, "write.avro.compression-codec", "uncompressed");
        TableMetadata metadata = table.iceberg().operations().current();
        Path before = folder.resolve("before.avro");
        Path after = folder.resolve("after.avro");
        DataWriter<Record> writer = new RowFiles(metadata, table.iceberg().io())
                .writer(before.toString(), FileFormat.AVRO, metadata.schema(), metadata.spec(), null, Set.of());
        try (writer) {
            for (String name : new String[] {"Müller", "Möller", "Mäller"}) {
                writer.write(GenericRecord.create(metadata.schema())
                        .copy("id", 1L, "note", new Utf8(name.getBytes(ISO_8859_1))));
            }
        }
        Set<Integer> note = Set.of(metadata.schema().findField("note").fieldId());

        new RowColumns(StockTable.STORAGE, metadata, before.toString(), FileFormat.AVRO, Files.size(before))
                .copy(
                        new RewritableFile.Edit(
                                3, RoaringBitmap.bitmapOf(0), RoaringBitmap.bitmapOf(1), note, note, null),
                        Map.of(),
                        after.toString());

        assertThat(Files.readString(after, ISO_8859_1)).contains("Mäller").doesNotContain("Müller", "Möller");
    }

    @Test
    void anOrcFileWithTextThatIsNotUtf8BecomesParquetWithTheSameBytes(@TempDir Path folder) throws IOException {
        Schema text = new Schema(optional(1, "name", Types.StringType.get()));
        Schema binary = new Schema(optional(1, "name", Types.BinaryType.get()));
        StockTable table = new StockTable(
                folder, text, PartitionSpec.unpartitioned(), 3, "write.parquet.compression-codec", "uncompressed");
        TableMetadata metadata = table.iceberg().operations().current();
        Path before = folder.resolve("before.orc");
        // Only Iceberg's writer of binaries takes any bytes.
        DataWriter<Record> writer = ORC.writeData(table.iceberg().io().newOutputFile(before.toString()))
                .forTable(table.iceberg())
                .createWriterFunc((own, type) -> GenericOrcWriter.buildWriter(binary, type))
                .build();
        try (writer) {
            for (String name : List.of("Müller", "Möller", "Miller")) {
                writer.write(GenericRecord.create(text).copy("name", ByteBuffer.wrap(name.getBytes(ISO_8859_1))));
            }
        }
        RowColumns stored =
                new RowColumns(StockTable.STORAGE, metadata, before.toString(), FileFormat.ORC, Files.size(before));
        Path after = folder.resolve(stored.copyFormat().addExtension("after"));

        ReplacementFileEntry written = stored.copy(
                new RewritableFile.Edit(3, RoaringBitmap.bitmapOf(0), new RoaringBitmap(), Set.of(), Set.of(), 100L),
                Map.of(),
                after.toString());

        assertThat(written.format()).isEqualTo(FileFormat.PARQUET);
        assertThat(written.bounds().values()).noneMatch(bounds -> bounds.containsKey(1));
        assertThat(Files.readString(after, ISO_8859_1))
                .contains("Möller", "Miller")
                .doesNotContain("Müller");
        List<Object> ids = new ArrayList<>();
        new RowFiles(metadata, table.iceberg().io())
                .read(
                        after.toString(),
                        written.format(),
                        written.size(),
                        MetadataColumns.schemaWithRowLineage(text),
                        RowFiles.lineage(100, 9),
                        row -> ids.add(row.getField("_row_id")));
        assertThat(ids).containsExactly(101L, 102L);
    }

    @ParameterizedTest
    @EnumSource(names = {"AVRO", "ORC"})
    void theRowsThatStayKeepTheirStoredOrInheritedLineage(FileFormat format, @TempDir Path folder) throws IOException {
        StockTable table = new StockTable(folder, 3);
        TableMetadata metadata = table.iceberg().operations().current();
        Schema schema = MetadataColumns.schemaWithRowLineage(metadata.schema());
        RowFiles files = new RowFiles(metadata, table.iceberg().io());
        Path before = folder.resolve(format.addExtension("before"));
        Path after = folder.resolve(format.addExtension("after"));
        try (DataWriter<Record> writer =
                files.writer(before.toString(), format, schema, metadata.spec(), null, Set.of())) {
            writer.write(GenericRecord.create(schema).copy("id", 1L));
            writer.write(
                    GenericRecord.create(schema).copy("id", 2L, "_row_id", 7L, "_last_updated_sequence_number", 3L));
            writer.write(GenericRecord.create(schema).copy("id", 3L));
        }

        new RowColumns(StockTable.STORAGE, metadata, before.toString(), format, Files.size(before))
                .copy(
                        new RewritableFile.Edit(
                                3, RoaringBitmap.bitmapOf(0), new RoaringBitmap(), Set.of(), Set.of(), 100L),
                        Map.of(),
                        after.toString());

        List<String> lineage = new ArrayList<>();
        files.read(
                after.toString(),
                format,
                Files.size(after),
                schema,
                RowFiles.lineage(100, 9),
                row -> lineage.add(row.getField("_row_id") + " at " + row.getField("_last_updated_sequence_number")));
        assertThat(lineage).containsExactly("7 at 3", "102 at 9");
    }
}
