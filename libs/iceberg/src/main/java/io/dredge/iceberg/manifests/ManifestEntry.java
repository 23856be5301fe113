package io.dredge.iceberg.manifests;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/** One entry of a manifest, with what it inherits from the manifest list. An {@link EditedManifest} stores edits. */
public final class ManifestEntry {
    // Field ids of the table spec.
    static final int STATUS = 0;
    static final int SNAPSHOT_ID = 1;
    static final int DATA_FILE = 2;
    static final int DATA_SEQUENCE = 3;
    static final int FILE_SEQUENCE = 4;

    public enum Status {
        EXISTING,
        ADDED,
        DELETED
    }

    private final ListedManifest manifest;
    private final AvroStruct record;
    private final AvroStruct file;
    private final @Nullable Long firstRowId;
    private final @Nullable PartitionTuples tuples;
    private @Nullable PartitionData partition;

    ManifestEntry(
            ListedManifest manifest, AvroStruct record, @Nullable Long firstRowId, @Nullable PartitionTuples tuples) {
        this.manifest = manifest;
        this.record = record;
        this.firstRowId = firstRowId;
        this.tuples = tuples;
        file = (AvroStruct) record.require(DATA_FILE);
    }

    static Status statusOf(AvroStruct record) {
        return switch ((int) record.number(STATUS, 0)) {
            case 1 -> Status.ADDED;
            case 2 -> Status.DELETED;
            default -> Status.EXISTING;
        };
    }

    public ListedManifest manifest() {
        return manifest;
    }

    public Status status() {
        return statusOf(record);
    }

    public boolean isLive() {
        return status() != Status.DELETED;
    }

    /** The snapshot that added the file, or that removed it. */
    public long snapshotId() {
        return record.number(SNAPSHOT_ID, manifest.addedBy());
    }

    /** A {@link DataFile} or a {@link DeleteFile}, which shows later edits too. */
    public ContentFile<?> file() {
        return ListedFile.of(this, file);
    }

    /** The one data file that these deletes apply to, if the entry says so. */
    public @Nullable String referencedFile() {
        Object named = file.value(DataFile.REFERENCED_DATA_FILE.fieldId());
        return named == null && file() instanceof DeleteFile deletes
                ? ContentFileUtil.referencedDataFileLocation(deletes)
                : Objects.toString(named, null);
    }

    /** @param test takes a column's id, and one of its bounds */
    public boolean hasBound(BiPredicate<Integer, ByteBuffer> test) {
        return Stream.of(file().lowerBounds(), file().upperBounds())
                .filter(Objects::nonNull)
                .flatMap(bounds -> bounds.entrySet().stream())
                .anyMatch(bound -> test.test(bound.getKey(), bound.getValue()));
    }

    /** The partition's values by partition field id, in the tuple's order. */
    public Map<Integer, @Nullable Object> partitionValues() {
        Map<Integer, @Nullable Object> values = new LinkedHashMap<>();
        for (NestedField field : partition().getPartitionType().fields()) {
            values.put(field.fieldId(), partition().get(values.size()));
        }
        return values;
    }

    /** Sets a field of the file, such as that of {@link DataFile#FILE_PATH}, if the manifest has that field. */
    public void set(int fieldId, @Nullable Object value) {
        file.set(fieldId, value);
    }

    /** For an entry that was read in its stored partition types. */
    public void clearPartition(IntPredicate fieldIds) {
        AvroStruct tuple = (AvroStruct) file.require(DataFile.PARTITION_ID);
        List<NestedField> fields = partition().getPartitionType().fields();
        for (Schema.Field field : tuple.getSchema().getFields()) {
            if (fieldIds.test(fields.get(field.pos()).fieldId())) {
                tuple.put(field.pos(), blank(field.schema()));
            }
        }
        partition = null;
    }

    /** Some writers make a partition field required where its column is. */
    private static @Nullable Object blank(Schema type) {
        return switch (type.getType()) {
            case STRING -> "";
            case INT -> 0;
            case LONG -> 0L;
            case FIXED -> new GenericData.Fixed(type);
            default -> null;
        };
    }

    PartitionData partition() {
        if (tuples == null) {
            throw AvroStructReader.damaged(manifest.location(), "an entry has no partition", null);
        }
        if (partition == null) {
            partition = tuples.of(file);
        }
        return partition;
    }

    /** Only an added file inherits its manifest's number, except in format version 1, where all numbers are zero. */
    @Nullable
    Long sequence(int fieldId) {
        Long own = record.number(fieldId);
        return own == null && (manifest.sequence() == 0 || status() == Status.ADDED) ? (Long) manifest.sequence() : own;
    }

    @Nullable
    Long firstRowId() {
        return firstRowId;
    }

    AvroStruct record() {
        return record;
    }

    /** A copy of this entry that has other fields for its file. */
    ManifestEntry with(AvroStruct otherFile) {
        AvroStruct copy = record.copy();
        copy.set(DATA_FILE, otherFile);
        return new ManifestEntry(manifest, copy, firstRowId, tuples);
    }
}
