package io.dredge.rewrite;

import io.dredge.rewrite.model.WriteOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;
import org.roaringbitmap.RoaringBitmap;

/** Schemas, rows and writer settings from a seed. Every field has an id, which also picks the spread of its values. */
final class RandomData {
    private static final List<CompressionCodecName> CODECS = List.of(
            CompressionCodecName.UNCOMPRESSED,
            CompressionCodecName.SNAPPY,
            CompressionCodecName.GZIP,
            CompressionCodecName.LZ4_RAW,
            CompressionCodecName.ZSTD);
    private static final List<String> LEAVES = List.of(
            "boolean %s",
            "int32 %s",
            "int32 %s (INTEGER(32,false))",
            "int64 %s",
            "int64 %s (INTEGER(64,false))",
            "int96 %s",
            "float %s",
            "double %s",
            "binary %s",
            "binary %s (STRING)",
            "binary %s (STRING)",
            "binary %s (DECIMAL(30,2))",
            "fixed_len_byte_array(5) %s",
            "fixed_len_byte_array(11) %s (DECIMAL(24,2))");
    private static final double[] ODD_NUMBERS = {Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY, Double.MIN_VALUE};

    private final Random random;
    private final CompressionCodecName usualCodec;
    private int lastId;

    RandomData(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        usualCodec = pick(CODECS);
        lastId = random.nextInt(1000);
    }

    Random random() {
        return random;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    MessageType schema() {
        return new MessageType("table", fields(0));
    }

    private List<Type> fields(int depth) {
        return Stream.generate(() -> field(pick(List.of(Repetition.REQUIRED, Repetition.OPTIONAL)), depth))
                .limit(1 + random.nextInt(depth == 0 ? 6 : 3))
                .toList();
    }

    Type field(Repetition repetition, int depth) {
        int id = ++lastId;
        String name = "f" + id;
        Repetition inner = pick(List.of(Repetition.REQUIRED, Repetition.OPTIONAL));
        return switch (depth < 3 ? random.nextInt(8) : -1) {
            case 0 -> new GroupType(repetition, name, fields(depth + 1)).withId(id);
            case 1 ->
                Types.buildGroup(repetition)
                        .as(LogicalTypeAnnotation.listType())
                        .addField(new GroupType(Repetition.REPEATED, "list", field(inner, depth + 1)))
                        .id(id)
                        .named(name);
            case 2 ->
                Types.buildGroup(repetition)
                        .as(LogicalTypeAnnotation.mapType())
                        .addField(new GroupType(
                                Repetition.REPEATED, "key_value", leaf(Repetition.REQUIRED), field(inner, depth + 1)))
                        .id(id)
                        .named(name);
            default -> leaf(repetition);
        };
    }

    Type leaf(Repetition repetition) {
        int id = ++lastId;
        return TestFolder.schema(repetition + " " + pick(LEAVES).formatted("f" + id) + " = " + id + ";")
                .getType(0);
    }

    /** A few files, each with its own settings and removed rows. */
    MergeInputs table(TestFolder folder, MessageType schema) {
        MergeInputs table = new MergeInputs(new ArrayList<>(), new ArrayList<>());
        for (int i = random.nextInt(4); i >= 0; i--) {
            List<Row> rows = rows(schema, pick(List.of(0, 1, 40, 500, 500)));
            table.inputs().add(folder.write(schema, rows, this::configure).without(positions(rows.size())));
            table.contents().add(rows);
        }
        return table;
    }

    List<Row> rows(GroupType schema, int count) {
        return Stream.generate(() -> row(schema)).limit(count).toList();
    }

    private Row row(GroupType group) {
        List<List<Object>> fields = new ArrayList<>();
        for (Type field : group.getFields()) {
            List<Object> values = new ArrayList<>();
            for (int i = occurrences(field); i > 0; i--) {
                values.add(field.isPrimitive() ? value(field.asPrimitiveType()) : row(field.asGroupType()));
            }
            fields.add(values);
        }
        return new Row(fields);
    }

    private int occurrences(Type field) {
        return switch (field.getRepetition()) {
            case REQUIRED -> 1;
            case REPEATED -> random.nextInt(4);
            case OPTIONAL ->
                random.nextInt(100) < new int[] {0, 2, 40, 0, 97}[field.getId().intValue() % 5] ? 0 : 1;
        };
    }

    private Object value(PrimitiveType type) {
        int id = type.getId().intValue();
        int distinct = new int[] {1 << 30, 3, 300, 1 << 30}[id % 4];
        SplittableRandom source = new SplittableRandom(random.nextInt(distinct));
        double number = id % 3 == 0 && source.nextInt(9) == 0
                ? ODD_NUMBERS[source.nextInt(ODD_NUMBERS.length)]
                : source.nextDouble(-1e6, 1e6);
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> source.nextBoolean();
            case INT32 -> source.nextInt() >> (id % 3 * 10);
            case INT64 -> source.nextLong() >> (id % 3 * 25);
            case FLOAT -> (float) number;
            case DOUBLE -> number;
            case INT96 -> bytes(source, 12);
            case FIXED_LEN_BYTE_ARRAY -> bytes(source, type.getTypeLength());
            case BINARY ->
                type.getLogicalTypeAnnotation() instanceof StringLogicalTypeAnnotation
                        ? text(source, id % 3 == 0 ? 90 : 9)
                        : bytes(source, source.nextInt(type.getLogicalTypeAnnotation() == null ? 0 : 1, 12));
        };
    }

    private static Binary bytes(SplittableRandom source, int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) (source.nextBoolean() ? source.nextInt(-1, 2) : source.nextInt());
        }
        return Binary.fromConstantByteArray(bytes);
    }

    private static Binary text(SplittableRandom source, int longest) {
        int[] letters = {'a', 'b', 'z', 0, 0xe9, 0xd7ff, 0x1f600, 0x10ffff};
        StringBuilder text = new StringBuilder();
        source.ints(source.nextInt(longest), 0, letters.length).forEach(i -> text.appendCodePoint(letters[i]));
        return Binary.fromString(text.toString());
    }

    RoaringBitmap positions(int rows) {
        int percent = pick(List.of(0, 0, 0, 1, 30, 100));
        RoaringBitmap positions = new RoaringBitmap();
        IntStream.range(0, rows + 2).filter(i -> random.nextInt(100) < percent).forEach(positions::add);
        return positions;
    }

    void configure(ExampleParquetWriter.Builder writer) {
        writer.withWriterVersion(pick(List.of(WriterVersion.values())))
                .withCompressionCodec(codec())
                .withDictionaryEncoding(random.nextInt(3) > 0)
                .withByteStreamSplitEncoding(random.nextInt(4) == 0)
                .withDictionaryPageSize(pick(List.of(200, 1 << 20)))
                .withPageRowCountLimit(pick(List.of(7, 100, 20_000)))
                .withMinRowCountForPageSizeCheck(5)
                .withRowGroupRowCountLimit(pick(List.of(150, 100_000)))
                .withPageWriteChecksumEnabled(random.nextInt(4) > 0);
    }

    WriteOptions.Builder options(MessageType schema) {
        return WriteOptions.builder()
                .codec(codec())
                .fileSize(pick(List.of(9_000, 1 << 30)))
                .rowGroupSize(pick(List.of(4_000, 1 << 27, 1 << 27)))
                .pageSize(pick(List.of(300, 1 << 20)))
                .pageRows(pick(List.of(10, 150, 20_000)))
                .dictionarySize(pick(List.of(0, 300, 1 << 20)))
                .blooms(Map.of(ColumnPath.get(pick(schema.getPaths())), WriteOptions.Bloom.DEFAULT));
    }

    private CompressionCodecName codec() {
        return random.nextInt(5) == 0 ? pick(CODECS) : usualCodec;
    }
}
