package io.dredge.iceberg.manifests;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** The {@code data_file} of a manifest entry, as the interface that Iceberg's writers and utilities take. */
@SuppressWarnings("unchecked")
abstract class ListedFile<F> implements ContentFile<F> {
    /** The ids of the fields that are maps by column id. */
    static final Set<Integer> STATISTICS = Set.of(
            DataFile.COLUMN_SIZES.fieldId(),
            DataFile.VALUE_COUNTS.fieldId(),
            DataFile.NULL_VALUE_COUNTS.fieldId(),
            DataFile.NAN_VALUE_COUNTS.fieldId(),
            DataFile.LOWER_BOUNDS.fieldId(),
            DataFile.UPPER_BOUNDS.fieldId());

    private final ManifestEntry entry;
    final AvroStruct fields;

    private ListedFile(ManifestEntry entry, AvroStruct fields) {
        this.entry = entry;
        this.fields = fields;
    }

    static ContentFile<?> of(ManifestEntry entry, AvroStruct fields) {
        return fields.number(DataFile.CONTENT.fieldId(), 0) == 0 ? new Data(entry, fields) : new Deletes(entry, fields);
    }

    private static final class Data extends ListedFile<DataFile> implements DataFile {
        Data(ManifestEntry entry, AvroStruct fields) {
            super(entry, fields);
        }
    }

    private static final class Deletes extends ListedFile<DeleteFile> implements DeleteFile {
        Deletes(ManifestEntry entry, AvroStruct fields) {
            super(entry, fields);
        }

        @Override
        public @Nullable String referencedDataFile() {
            return Objects.toString(fields.value(DataFile.REFERENCED_DATA_FILE.fieldId()), null);
        }

        @Override
        public @Nullable Long contentOffset() {
            return fields.number(DataFile.CONTENT_OFFSET.fieldId());
        }

        @Override
        public @Nullable Long contentSizeInBytes() {
            return fields.number(DataFile.CONTENT_SIZE.fieldId());
        }
    }

    @Override
    public @Nullable Long pos() {
        return null;
    }

    @Override
    public int specId() {
        return entry.manifest().specId();
    }

    @Override
    public FileContent content() {
        return switch ((int) fields.number(DataFile.CONTENT.fieldId(), 0)) {
            case 0 -> FileContent.DATA;
            case 1 -> FileContent.POSITION_DELETES;
            default -> FileContent.EQUALITY_DELETES;
        };
    }

    @Override
    @SuppressWarnings("deprecation")
    public CharSequence path() {
        return fields.require(DataFile.FILE_PATH.fieldId()).toString();
    }

    @Override
    public FileFormat format() {
        return FileFormat.fromString(
                fields.require(DataFile.FILE_FORMAT.fieldId()).toString());
    }

    @Override
    public StructLike partition() {
        return entry.partition();
    }

    @Override
    public long recordCount() {
        return ((Number) fields.require(DataFile.RECORD_COUNT.fieldId())).longValue();
    }

    @Override
    public long fileSizeInBytes() {
        return ((Number) fields.require(DataFile.FILE_SIZE.fieldId())).longValue();
    }

    @Override
    public @Nullable Map<Integer, Long> columnSizes() {
        return (Map<Integer, Long>) fields.value(DataFile.COLUMN_SIZES.fieldId());
    }

    @Override
    public @Nullable Map<Integer, Long> valueCounts() {
        return (Map<Integer, Long>) fields.value(DataFile.VALUE_COUNTS.fieldId());
    }

    @Override
    public @Nullable Map<Integer, Long> nullValueCounts() {
        return (Map<Integer, Long>) fields.value(DataFile.NULL_VALUE_COUNTS.fieldId());
    }

    @Override
    public @Nullable Map<Integer, Long> nanValueCounts() {
        return (Map<Integer, Long>) fields.value(DataFile.NAN_VALUE_COUNTS.fieldId());
    }

    @Override
    public @Nullable Map<Integer, ByteBuffer> lowerBounds() {
        return (Map<Integer, ByteBuffer>) fields.value(DataFile.LOWER_BOUNDS.fieldId());
    }

    @Override
    public @Nullable Map<Integer, ByteBuffer> upperBounds() {
        return (Map<Integer, ByteBuffer>) fields.value(DataFile.UPPER_BOUNDS.fieldId());
    }

    @Override
    public @Nullable ByteBuffer keyMetadata() {
        return (ByteBuffer) fields.value(DataFile.KEY_METADATA.fieldId());
    }

    @Override
    public @Nullable List<Long> splitOffsets() {
        return numbers(DataFile.SPLIT_OFFSETS.fieldId(), Number::longValue);
    }

    @Override
    public @Nullable List<Integer> equalityFieldIds() {
        return numbers(DataFile.EQUALITY_IDS.fieldId(), Number::intValue);
    }

    /** Some writers store ints as longs, or longs as ints. */
    private <T> @Nullable List<T> numbers(int id, Function<Number, T> type) {
        return fields.value(id) instanceof List<?> list
                ? ((List<Number>) list).stream().map(type).toList()
                : null;
    }

    @Override
    public @Nullable Integer sortOrderId() {
        return fields.value(DataFile.SORT_ORDER_ID.fieldId()) instanceof Number id ? id.intValue() : null;
    }

    @Override
    public @Nullable Long dataSequenceNumber() {
        return entry.sequence(ManifestEntry.DATA_SEQUENCE);
    }

    @Override
    public @Nullable Long fileSequenceNumber() {
        return entry.sequence(ManifestEntry.FILE_SEQUENCE);
    }

    @Override
    public @Nullable Long firstRowId() {
        return entry.firstRowId();
    }

    @Override
    public F copy() {
        return (F) entry.with(fields.copy()).file();
    }

    @Override
    public F copyWithoutStats() {
        return copyWithStats(Set.of());
    }

    @Override
    public F copyWithStats(Set<Integer> columns) {
        AvroStruct copy = fields.copy();
        for (int id : STATISTICS) {
            if (copy.value(id) instanceof Map<?, ?> all) {
                Map<?, ?> kept = new HashMap<>(all);
                kept.keySet().retainAll(columns);
                copy.set(id, kept.isEmpty() ? null : kept);
            }
        }
        return (F) entry.with(copy).file();
    }
}
