package io.dredge.delta.history;

import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.FieldMetadata;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.dredge.core.history.PreviewQuery;
import io.dredge.core.history.PreviewValues;
import io.dredge.delta.actions.FileAction;
import io.dredge.delta.kernel.KernelFiles;
import io.dredge.delta.log.DeltaSnapshot;
import io.dredge.delta.schema.DeltaColumns;
import io.dredge.delta.schema.DeltaFileBounds;
import io.dredge.delta.schema.DeltaSchema;
import io.dredge.delta.schema.ParquetSchemas;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.model.OutputFile;
import io.dredge.rewrite.model.RewriteInput;
import io.dredge.rewrite.scan.ParquetFile;
import io.dredge.rewrite.schema.TableReading;
import io.dredge.tables.RangeFilter;
import io.dredge.tables.ValueRange;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads the first rows of a version that match a predicate. */
final class DeltaPreviewReader {
    private final DeltaSnapshot table;
    private final DeltaSchema schema;
    private final PreviewQuery request;
    private final List<TableColumn> shown;
    private final RangeFilter<TableColumn> filter;
    private final StructType stored;
    private final TableReading reading;
    private final List<List<@Nullable Object>> rows = new ArrayList<>();

    DeltaPreviewReader(DeltaSnapshot table, PreviewQuery request) {
        table.requireReadable();
        this.table = table;
        this.request = request;
        schema = table.schema();
        shown = request.columns().isEmpty()
                ? schema.columns()
                : request.columns().stream()
                        .map(name -> schema.require("columns", name))
                        .toList();
        Set<String> needed =
                shown.stream().map(field -> field.path().get(0)).collect(Collectors.toCollection(HashSet::new));
        filter = RangeFilter.parse(
                request.where(),
                name -> {
                    TableColumn field = schema.require("where", name);
                    needed.add(field.path().get(0));
                    return field;
                },
                TableColumn::kind);
        List<TableColumn> read = schema.dataColumns().stream()
                .filter(column -> needed.contains(column.name()))
                .toList();
        List<TableColumn> atLeastOne =
                read.isEmpty() ? schema.dataColumns().stream().limit(1).toList() : read;
        stored = structOf(atLeastOne);
        reading = ParquetSchemas.reading(schema, atLeastOne);
    }

    PreviewQuery.Rows read() {
        List<FileAction> files = new ArrayList<>();
        table.forEachFile(file -> {
            if (filter.mayMatch(new DeltaFileBounds(schema, file)::of)) {
                files.add(file.withStats(null));
            }
        });
        for (int next = 0; next < files.size() && rows.size() < request.limit(); next++) {
            read(files.get(next));
        }
        return request.take(shown.stream().map(TableColumn::shape).toList(), rows.iterator());
    }

    /** Kernel knows neither unsigned numbers nor Spark's legacy calendar, so it gets a plain copy of such a file. */
    private void read(FileAction file) {
        RewriteEngine engine = new RewriteEngine(table.storage());
        RewriteInput input = RewriteInput.of(table.locationOf(file), file.bytes());
        ParquetFile parquet = engine.open(input.location(), input.size());
        if (parquet.rows() == 0 || reading.misreading(parquet).isEmpty()) {
            read(file, input.location(), input.size());
            return;
        }
        try {
            Path folder = Files.createTempDirectory("dredge-preview-");
            Path path = folder.resolve("copy.parquet");
            try {
                OutputFile copy = engine.copy(input, reading, Map.of(), path.toString());
                read(file, copy.location(), copy.size());
            } finally {
                Files.deleteIfExists(path);
                Files.deleteIfExists(folder);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void read(FileAction file, String location, long size) {
        RoaringBitmap deleted = table.deletedIn(file);
        DeltaFileBounds partition = new DeltaFileBounds(schema, file);
        AtomicInteger position = new AtomicInteger();
        new KernelFiles(table.storage()).readRows(location, size, stored, row -> {
            if (!deleted.contains(position.getAndIncrement())
                    && filter.mayMatch(field -> schema.isPartition(field)
                            ? partition.of(field)
                            : ValueRange.of(comparable(field, valueOf(row, field))))) {
                rows.add(shown.stream()
                        .map(field -> PreviewValues.json(
                                schema.isPartition(field)
                                        ? partitionValue(file, field)
                                        : named(field, valueOf(row, field)),
                                UnaryOperator.identity()))
                        .toList());
            }
            return rows.size() < request.limit();
        });
    }

    private static @Nullable Object valueOf(Map<String, Object> row, TableColumn field) {
        Object value = row;
        for (String step : field.physicalPath()) {
            value = value instanceof Map<?, ?> struct ? struct.get(step) : null;
        }
        return value;
    }

    private static @Nullable Object comparable(TableColumn field, @Nullable Object value) {
        return field.isWholeNumber() && value instanceof Number number ? BigDecimal.valueOf(number.longValue()) : value;
    }

    private static @Nullable Object partitionValue(FileAction file, TableColumn field) {
        String text = DeltaSchema.partitionValue(file, field);
        Object value = text == null ? null : field.parse(text).orElse(text);
        return field.isWholeNumber() && value instanceof BigDecimal number
                ? (Object) number.longValue()
                : named(field, value);
    }

    /** Gives the fields of structs their logical names. */
    private static @Nullable Object named(TableColumn field, @Nullable Object value) {
        List<TableColumn> parts = field.children();
        if (value instanceof Map<?, ?> entries && !field.isLeaf()) {
            Map<@Nullable Object, @Nullable Object> renamed = new LinkedHashMap<>();
            if (field.is(SqlType.STRUCT)) {
                parts.forEach(part -> renamed.put(part.name(), named(part, entries.get(part.physicalName()))));
            } else {
                entries.forEach((key, entry) -> renamed.put(named(parts.get(0), key), named(parts.get(1), entry)));
            }
            return renamed;
        } else if (value instanceof List<?> elements) {
            return elements.stream()
                    .<@Nullable Object>map(element -> named(parts.get(0), element))
                    .toList();
        } else if (value instanceof Instant time) {
            return field.is(SqlType.TIMESTAMPTZ)
                    ? time.atOffset(ZoneOffset.UTC)
                    : LocalDateTime.ofInstant(time, ZoneOffset.UTC);
        }
        return value;
    }

    private StructType structOf(List<TableColumn> fields) {
        return new StructType(fields.stream()
                .filter(TableColumn::isStored)
                .map(field -> new StructField(
                        field.physicalName(),
                        typeOf(field),
                        true,
                        schema.isMappedById() && field.id() != null
                                ? FieldMetadata.builder()
                                        .putLong("parquet.field.id", field.id())
                                        .build()
                                : FieldMetadata.empty()))
                .toList());
    }

    private DataType typeOf(TableColumn field) {
        List<TableColumn> parts = field.children();
        return switch (field.type()) {
            case STRUCT -> structOf(parts);
            case LIST -> new ArrayType(typeOf(parts.get(0)), true);
            case MAP -> new MapType(typeOf(parts.get(0)), typeOf(parts.get(1)), true);
            case VARIANT -> new StructType().add("value", BinaryType.BINARY).add("metadata", BinaryType.BINARY);
            default -> DeltaColumns.kernelType(field);
        };
    }
}
