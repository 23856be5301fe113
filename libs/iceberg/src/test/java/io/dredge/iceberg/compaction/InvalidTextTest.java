package io.dredge.iceberg.compaction;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.retention.Retainable;
import io.dredge.iceberg.retention.IcebergRetention;
import io.dredge.rewrite.RewriteEngine;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.util.Utf8;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.orc.GenericOrcWriter;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Text that is not UTF-8 in rewrites that go row by row. The tests spell each byte as its character in Latin-1. */
class InvalidTextTest {
    private static final String FORMAT = "write.format.default";
    private static final Schema SCHEMA = schema(Types.StringType.get());
    /** All but the second are decoded alike, and the fourth is a true U+FFFD. */
    private static final List<String> TEXTS = List.of("M\u0080", bytesOf("Mé"), "Mü", bytesOf("M\uFFFD"), "Mö");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "avro", "orc"})
    void bytesSurviveEveryMoveAndFiltersFindTheirNeighbours(String format) throws IOException {
        StockTable table = table(2, format);

        setFormat(table, "avro");
        Compaction.run(table, "rewriteAll", true);
        Compaction.run(table, "rewriteAll", true, "strategy", "sort", "columns", "day");
        setFormat(table, "parquet");
        table.iceberg().updateSpec().addField(Expressions.year("day")).commit();
        Compaction.run(table, "rewriteOldSpecs", true);

        assertStored(table, TEXTS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "avro"})
    void bytesSurviveTheLossOfOlderRows(String format) throws IOException {
        StockTable table = table(1, format);

        new IcebergRetention(table.context(StockTable.STORAGE))
                .commit(
                        new Retainable.Limit("day", Instant.parse("1970-01-02T00:00:00Z")),
                        List.of(),
                        file -> {},
                        (commit, counts) -> {});
        if (format.equals("avro")) {
            setFormat(table, "parquet");
            Compaction.run(table, "rewriteAll", true);
        }

        assertStored(table, TEXTS.subList(1, TEXTS.size()));
    }

    @Test
    void aRewriteThatCannotKeepTheBytesIsRefused() throws IOException {
        StockTable table = table(2, "orc");
        assertThatThrownBy(() -> Compaction.run(table, "rewriteAll", true))
                .hasMessageContainingAll("column text", "not UTF-8", "ORC");

        setFormat(table, "parquet");
        table.iceberg().updateSpec().addField("text").commit();
        assertThatThrownBy(() -> Compaction.run(table, "rewriteOldSpecs", true))
                .hasMessageContainingAll("not UTF-8", "partition");

        StockTable keys = new StockTable(folder, SCHEMA, PartitionSpec.unpartitioned(), 2, FORMAT, "avro");
        keys.append(List.of(keys.row(null, null, Map.of(utf8("ü"), List.of(), utf8("ö"), List.of()))));
        assertThatThrownBy(() -> Compaction.run(keys, "rewriteAll", true)).hasMessageContaining("tell apart");
    }

    @Test
    void aTrueReplacementCharacterIsOrdinaryText() {
        StockTable table = new StockTable(folder, SCHEMA, PartitionSpec.unpartitioned(), 2, FORMAT, "orc");
        table.append(List.of(table.row(null, "\uFFFD", Map.of("\uFFFD", List.of("a\uFFFD", "")))));
        List<String> rows = table.rows();

        assertThat(Compaction.run(table, "rewriteAll", true).batch).hasSize(1);

        assertThat(table.rows()).isEqualTo(rows);
    }

    private static void assertStored(StockTable table, List<String> expected) {
        assertThat(table.files()).hasSize(1);
        DataFile file = table.files().get(0);
        for (String leaf : List.of("text", "tags.key_value.key", "tags.key_value.value.list.element")) {
            List<String> stored = new ArrayList<>();
            new RewriteEngine(StockTable.STORAGE)
                    .open(file.location(), file.fileSizeInBytes())
                    .find(
                            ColumnPath.fromDotString(leaf),
                            value -> true,
                            false,
                            (value, row) -> stored.add(new String(value.toBytes(), ISO_8859_1)));
            assertThat(stored).as(leaf).isEqualTo(expected);
        }
        assertThat(StockTable.all(IcebergGenerics.read(table.iceberg())
                        .where(Expressions.equal("text", "Mé"))
                        .build()))
                .hasSize(1);
    }

    private StockTable table(int version, String format) throws IOException {
        StockTable table = new StockTable(folder, SCHEMA, PartitionSpec.unpartitioned(), version, FORMAT, format);
        if (!format.equals("orc")) {
            table.append(table.write(FileFormat.fromString(format), rows(table, InvalidTextTest::utf8)));
            return table;
        }
        // ORC stores text and binaries alike, and only Iceberg's writer of binaries takes any bytes.
        DataWriter<Record> writer = ORC.writeData(
                        table.iceberg().io().newOutputFile(table.iceberg().location() + "/text.orc"))
                .forTable(table.iceberg())
                .createWriterFunc((own, type) -> GenericOrcWriter.buildWriter(schema(Types.BinaryType.get()), type))
                .build();
        try (writer) {
            writer.write(rows(table, text -> ByteBuffer.wrap(text.getBytes(ISO_8859_1))));
        }
        table.append(writer.toDataFile());
        return table;
    }

    private static List<Record> rows(StockTable table, Function<String, Object> stored) {
        List<Record> rows = new ArrayList<>();
        for (String text : TEXTS) {
            rows.add(table.row(
                    LocalDate.EPOCH.plusDays(rows.size()),
                    stored.apply(text),
                    Map.of(stored.apply(text), List.of(stored.apply(text)))));
        }
        return rows;
    }

    private static Schema schema(Type text) {
        return new Schema(
                optional(1, "day", Types.DateType.get()),
                optional(2, "text", text),
                optional(3, "tags", Types.MapType.ofOptional(4, 5, text, Types.ListType.ofOptional(6, text))));
    }

    private static void setFormat(StockTable table, String format) {
        table.iceberg().updateProperties().set(FORMAT, format).commit();
    }

    private static Utf8 utf8(String bytes) {
        return new Utf8(bytes.getBytes(ISO_8859_1));
    }

    private static String bytesOf(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }
}
