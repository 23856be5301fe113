package io.dredge.iceberg.erasure;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.files.FileMetrics;
import io.dredge.iceberg.manifests.ManifestEntry;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a manifest must say of a file that takes another's place, in a form that survives JSON.
 *
 * @param counts by the id of the manifest's field, and then by column; likewise {@code bounds}
 */
record ReplacementFileEntry(
        String location,
        FileFormat format,
        long size,
        long rows,
        List<Long> splitOffsets,
        Map<Integer, Map<Integer, Long>> counts,
        Map<Integer, Map<Integer, byte[]>> bounds,
        @Nullable String referencedFile,
        IcebergReferencedFile.@Nullable Span vector) {

    private static final Map<NestedField, Function<Metrics, Map<Integer, Long>>> COUNTS = Map.of(
            DataFile.COLUMN_SIZES, Metrics::columnSizes,
            DataFile.VALUE_COUNTS, Metrics::valueCounts,
            DataFile.NULL_VALUE_COUNTS, Metrics::nullValueCounts,
            DataFile.NAN_VALUE_COUNTS, Metrics::nanValueCounts);
    private static final Map<NestedField, Function<Metrics, Map<Integer, ByteBuffer>>> BOUNDS =
            Map.of(DataFile.LOWER_BOUNDS, Metrics::lowerBounds, DataFile.UPPER_BOUNDS, Metrics::upperBounds);

    /** @param metrics each for some of the columns */
    static ReplacementFileEntry of(
            String location, FileFormat format, long size, long rows, List<Long> splits, List<Metrics> metrics) {
        return new ReplacementFileEntry(
                location,
                format,
                size,
                rows,
                splits,
                gather(COUNTS, metrics, Function.identity()),
                gather(BOUNDS, metrics, ByteBuffers::toByteArray),
                null,
                null);
    }

    static ReplacementFileEntry of(ContentFile<?> file) {
        List<Metrics> metrics = List.of(FileMetrics.listedFor(file));
        return new ReplacementFileEntry(
                file.location(),
                file.format(),
                file.fileSizeInBytes(),
                file.recordCount(),
                Objects.requireNonNullElse(file.splitOffsets(), List.of()),
                gather(COUNTS, metrics, Function.identity()),
                gather(BOUNDS, metrics, ByteBuffers::toByteArray),
                file instanceof DeleteFile deletes ? ContentFileUtil.referencedDataFileLocation(deletes) : null,
                IcebergReferencedFile.Span.of(file));
    }

    static void requireRows(String location, long found, long expected) {
        if (found != expected) {
            throw new DredgeException(
                    ErrorCode.CHECK_FAILED, location + " holds " + found + " rows, but should hold " + expected);
        }
    }

    /** Makes the entry describe this file, in the same place in history. */
    void writeTo(ManifestEntry entry, boolean keepsOrder) {
        entry.set(DataFile.FILE_PATH.fieldId(), location);
        entry.set(DataFile.FILE_FORMAT.fieldId(), format.name());
        entry.set(DataFile.FILE_SIZE.fieldId(), size);
        entry.set(DataFile.RECORD_COUNT.fieldId(), rows);
        entry.set(DataFile.SPLIT_OFFSETS.fieldId(), splitOffsets.isEmpty() ? null : splitOffsets);
        entry.set(DataFile.REFERENCED_DATA_FILE.fieldId(), referencedFile);
        entry.set(DataFile.CONTENT_OFFSET.fieldId(), vector == null ? null : vector.offset());
        entry.set(DataFile.CONTENT_SIZE.fieldId(), vector == null ? null : vector.length());
        counts.forEach((field, columns) -> entry.set(field, columns.isEmpty() ? null : columns));
        bounds.forEach((field, columns) -> {
            Map<Integer, ByteBuffer> wrapped = new TreeMap<>();
            columns.forEach((column, bound) -> wrapped.put(column, ByteBuffer.wrap(bound)));
            entry.set(field, wrapped.isEmpty() ? null : wrapped);
        });
        if (!keepsOrder) {
            entry.set(DataFile.SORT_ORDER_ID.fieldId(), null);
        }
    }

    private static <T, U> Map<Integer, Map<Integer, U>> gather(
            Map<NestedField, Function<Metrics, Map<Integer, T>>> fields, List<Metrics> all, Function<T, U> store) {
        Map<Integer, Map<Integer, U>> gathered = new HashMap<>();
        fields.forEach((field, read) -> {
            Map<Integer, U> columns = new TreeMap<>();
            all.stream()
                    .map(read)
                    .filter(Objects::nonNull)
                    .forEach(some -> some.forEach((column, value) -> columns.put(column, store.apply(value))));
            gathered.put(field.fieldId(), columns);
        });
        return gathered;
    }
}
