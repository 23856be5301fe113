package io.dredge.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.rewrite.column.ValueOrder;
import io.dredge.rewrite.model.ColumnSummary;
import io.dredge.rewrite.model.OutputFile;
import io.dredge.rewrite.model.RewriteInput;
import io.dredge.rewrite.model.RewriteResult;
import io.dredge.rewrite.model.RowMap;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.BoundaryOrder;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** Holds what a file says about its values against the values that parquet-java reads from it. */
final class StatisticsVerifier {
    private StatisticsVerifier() {}

    /** An entry of a leaf: its row within its row group, and its plain encoding unless it is null. */
    private record Entry(long row, @Nullable Binary value) {}

    static void checkRowMap(RewriteResult result, List<RewriteInput> inputs, List<List<Row>> contents) {
        List<Row> outputs = result.files().stream()
                .flatMap(file -> ReferenceReader.read(file.location()).stream())
                .toList();
        RowMap map = result.rowMap().orElseThrow();
        for (int input = 0; input < inputs.size(); input++) {
            List<Row> rows = contents.get(input);
            assertThat(result.inputRows().get(input)).isEqualTo(rows.size());
            assertThat(map.find(input, rows.size())).isEqualTo(RowMap.NOWHERE);
            for (int i = 0; i < rows.size(); i++) {
                long place = map.find(input, i);
                Optional<Row> found =
                        place == RowMap.NOWHERE ? Optional.empty() : Optional.of(outputs.get((int) place));
                assertThat(found)
                        .isEqualTo(
                                inputs.get(input).removed().contains(i) ? Optional.empty() : Optional.of(rows.get(i)));
            }
        }
    }

    static void checkMetadata(OutputFile file) {
        try (ParquetFileReader reader = ReferenceReader.open(file.location())) {
            MessageType schema = reader.getFileMetaData().getSchema();
            assertThat(file.size()).isEqualTo(Files.size(Path.of(file.location())));
            assertThat(file.splitOffsets())
                    .isEqualTo(reader.getRowGroups().stream()
                            .map(BlockMetaData::getStartingPos)
                            .toList());
            Map<Integer, List<Entry>> all = new HashMap<>();
            for (BlockMetaData group : reader.getRowGroups()) {
                PageReadStore pages = reader.readNextRowGroup();
                var store =
                        new ColumnReadStoreImpl(pages, new GroupRecordConverter(schema).getRootConverter(), schema, "");
                for (int leaf = 0; leaf < group.getColumns().size(); leaf++) {
                    ColumnChunkMetaData chunk = group.getColumns().get(leaf);
                    List<Entry> entries =
                            read(store.getColumnReader(schema.getColumns().get(leaf)), chunk);
                    checkChunk(reader, chunk, entries);
                    all.computeIfAbsent(leaf, key -> new ArrayList<>()).addAll(entries);
                }
            }
            all.forEach((leaf, entries) -> checkSummary(file.columns().get(leaf), entries));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Entry> read(ColumnReader reader, ColumnChunkMetaData chunk) {
        List<Entry> entries = new ArrayList<>();
        long row = -1;
        for (long i = 0; i < chunk.getValueCount(); i++, reader.consume()) {
            row += reader.getCurrentRepetitionLevel() == 0 ? 1 : 0;
            boolean present =
                    reader.getCurrentDefinitionLevel() == reader.getDescriptor().getMaxDefinitionLevel();
            entries.add(new Entry(row, present ? plain(reader) : null));
        }
        return entries;
    }

    private static Binary plain(ColumnReader reader) {
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        switch (reader.getDescriptor().getPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> bytes.put((byte) (reader.getBoolean() ? 1 : 0));
            case INT32 -> bytes.putInt(reader.getInteger());
            case INT64 -> bytes.putLong(reader.getLong());
            case FLOAT -> bytes.putFloat(reader.getFloat());
            case DOUBLE -> bytes.putDouble(reader.getDouble());
            default -> {
                return Binary.fromConstantByteArray(reader.getBinary().getBytes());
            }
        }
        return Binary.fromConstantByteArray(bytes.array(), 0, bytes.position());
    }

    private static void checkChunk(ParquetFileReader reader, ColumnChunkMetaData chunk, List<Entry> entries)
            throws IOException {
        PrimitiveType type = chunk.getPrimitiveType();
        List<Binary> values = values(entries);
        Statistics<?> statistics = chunk.getStatistics();
        assertThat(statistics.getNumNulls()).isEqualTo(entries.size() - values.size());
        boolean bounded = isOrdered(type) && values.stream().noneMatch(value -> isNaN(type, value));
        assertThat(statistics.hasNonNullValue()).isEqualTo(bounded && !values.isEmpty());
        if (statistics.hasNonNullValue()) {
            checkBounds(type, statistics.getMinBytes(), statistics.getMaxBytes(), values);
        }
        BloomFilter bloom = reader.readBloomFilter(chunk);
        assertThat(bloom == null || values.stream().allMatch(value -> bloom.findHash(bloom.hash(value))))
                .isTrue();
        ColumnIndex index = reader.readColumnIndex(chunk);
        assertThat(index != null).isEqualTo(bounded);
        if (index != null) {
            checkIndex(type, index, reader.readOffsetIndex(chunk), entries);
        }
    }

    private static void checkIndex(PrimitiveType type, ColumnIndex index, OffsetIndex offsets, List<Entry> entries) {
        int from = 0;
        Binary previous = null;
        for (int page = 0; page < offsets.getPageCount(); page++) {
            int to = from;
            while (to < entries.size() && entries.get(to).row() <= offsets.getLastRowIndex(page, Long.MAX_VALUE)) {
                to++;
            }
            List<Binary> values = values(entries.subList(from, to));
            assertThat(index.getNullCounts().get(page)).isEqualTo(to - from - values.size());
            assertThat(index.getNullPages().get(page)).isEqualTo(values.isEmpty());
            if (!values.isEmpty()) {
                Binary lower =
                        Binary.fromConstantByteBuffer(index.getMinValues().get(page));
                Binary upper =
                        Binary.fromConstantByteBuffer(index.getMaxValues().get(page));
                checkBounds(type, lower.getBytes(), upper.getBytes(), values);
                int step = previous == null ? 0 : order(type).compare(previous, lower);
                assertThat(index.getBoundaryOrder())
                        .isNotEqualTo(step > 0 ? BoundaryOrder.ASCENDING : step < 0 ? BoundaryOrder.DESCENDING : null);
                previous = lower;
            }
            from = to;
        }
    }

    private static void checkSummary(ColumnSummary summary, List<Entry> entries) {
        PrimitiveType type = summary.column().getPrimitiveType();
        List<Binary> values = values(entries);
        List<Binary> numbers =
                values.stream().filter(value -> !isNaN(type, value)).toList();
        assertThat(summary.values()).isEqualTo(entries.size());
        assertThat(summary.nulls()).isEqualTo(entries.size() - values.size());
        assertThat(summary.nans()).isEqualTo(values.size() - numbers.size());
        assertThat(summary.lower() != null).isEqualTo(isOrdered(type) && !numbers.isEmpty());
        if (summary.lower() != null && summary.upper() != null) {
            checkBounds(type, summary.lower().getBytes(), summary.upper().getBytes(), numbers);
        }
    }

    /** Bounds enclose the values, and are the extremes themselves unless those are long or zero. */
    private static void checkBounds(PrimitiveType type, byte[] lower, byte[] upper, List<Binary> values) {
        Comparator<Binary> order = order(type);
        checkBound(type, lower, Collections.min(values, order), order);
        checkBound(type, upper, Collections.max(values, order), order.reversed());
    }

    private static void checkBound(PrimitiveType type, byte[] bound, Binary extreme, Comparator<Binary> order) {
        int comparison = order.compare(Binary.fromConstantByteArray(bound), extreme);
        boolean loose = extreme.length() > 64 || floating(type, extreme) == 0;
        assertThat(loose ? comparison <= 0 : comparison == 0)
                .as("a bound of %s", type)
                .isTrue();
        if (type.getLogicalTypeAnnotation() instanceof StringLogicalTypeAnnotation) {
            assertThat(new String(bound, UTF_8).getBytes(UTF_8)).isEqualTo(bound);
        }
    }

    private static List<Binary> values(List<Entry> entries) {
        return entries.stream().map(Entry::value).filter(Objects::nonNull).toList();
    }

    private static boolean isOrdered(PrimitiveType type) {
        return ValueOrder.of(type) != ValueOrder.NONE;
    }

    private static boolean isNaN(PrimitiveType type, Binary value) {
        return Double.isNaN(floating(type, value));
    }

    /** One, for other types. */
    private static double floating(PrimitiveType type, Binary value) {
        return switch (type.getPrimitiveTypeName()) {
            case FLOAT -> numbers(value).getFloat();
            case DOUBLE -> numbers(value).getDouble();
            default -> 1;
        };
    }

    private static ByteBuffer numbers(Binary value) {
        return value.toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    }

    private static Comparator<Binary> order(PrimitiveType type) {
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> Comparator.comparing(value -> numbers(value).get());
            case INT32 -> Comparator.comparing(value -> numbers(value).getInt(), type.<Integer>comparator());
            case INT64 -> Comparator.comparing(value -> numbers(value).getLong(), type.<Long>comparator());
            case FLOAT, DOUBLE -> Comparator.comparingDouble(value -> floating(type, value));
            default -> type.comparator();
        };
    }
}
