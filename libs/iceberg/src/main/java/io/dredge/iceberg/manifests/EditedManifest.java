package io.dredge.iceberg.manifests;

import io.dredge.iceberg.manifests.ManifestEntry.Status;
import io.dredge.storage.Storage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * An edited copy of a manifest, which takes the original's place in history. Iceberg's writers assign statuses,
 * snapshot ids and sequence numbers anew, while this copy keeps them, and any field that Dredge does not know.
 */
public final class EditedManifest {
    private static final int FIRST_ROW_ID = DataFile.FIRST_ROW_ID.fieldId();
    private static final int CONTAINS_NULL = 509;
    private static final int CONTAINS_NAN = 518;

    private final String location;
    // What a manifest list must say of it, by field id.
    private final Map<Integer, Object> listing = new HashMap<>();
    private final List<Map<Integer, @Nullable Object>> partitionSummaries = new ArrayList<>();

    /** @param entries those to keep, which {@code source} has read with all their fields */
    public static EditedManifest write(
            Storage storage,
            String location,
            ManifestReader source,
            Map<String, String> metadata,
            List<ManifestEntry> entries) {
        Schema schema = source.header().schema();
        List<AvroStruct> records = entries.stream().map(ManifestEntry::record).toList();
        if (source.manifest().firstRowId() != null) {
            // Entries inherit their row ids from the row counts before them, which may have changed.
            schema = withRowIds(schema);
            AvroStruct wider = new AvroStruct(schema.getField("data_file").schema());
            for (ManifestEntry entry : entries) {
                AvroStruct file = wider.withValuesOf((AvroStruct) entry.record().require(ManifestEntry.DATA_FILE));
                file.set(FIRST_ROW_ID, entry.firstRowId());
                entry.record().set(ManifestEntry.DATA_FILE, file);
            }
        }
        byte[] content = new AvroHeader(schema, metadata).fileOf(records);
        storage.write(location, content);
        return new EditedManifest(location, content.length, source.partitionFields(), entries);
    }

    /** A copy of a manifest list, with the edited manifests in the place of their originals. */
    public static byte[] copyList(
            String location, byte[] content, Function<ListedManifest, @Nullable EditedManifest> edits) {
        AvroStructReader list = AvroStructReader.open(location, content, id -> true);
        List<AvroStruct> rows = new ArrayList<>();
        for (AvroStruct row = list.next(); row != null; row = list.next()) {
            EditedManifest edited = edits.apply(ListedManifest.of(location, row));
            if (edited != null) {
                edited.describeIn(row);
            }
            rows.add(row);
        }
        return list.header().fileOf(rows);
    }

    private EditedManifest(
            String location, long length, List<Types.NestedField> partitionFields, List<ManifestEntry> entries) {
        this.location = location;
        listing.put(ManifestFile.PATH.fieldId(), location);
        listing.put(ManifestFile.LENGTH.fieldId(), length);
        count(entries, Status.ADDED, ManifestFile.ADDED_FILES_COUNT, ManifestFile.ADDED_ROWS_COUNT);
        count(entries, Status.EXISTING, ManifestFile.EXISTING_FILES_COUNT, ManifestFile.EXISTING_ROWS_COUNT);
        count(entries, Status.DELETED, ManifestFile.DELETED_FILES_COUNT, ManifestFile.DELETED_ROWS_COUNT);
        for (Types.NestedField field : partitionFields) {
            int position = partitionSummaries.size();
            partitionSummaries.add(summary(
                    field.type(),
                    entries.stream()
                            .map(entry -> entry.partition().get(position))
                            .toList()));
        }
    }

    public String location() {
        return location;
    }

    private void count(List<ManifestEntry> entries, Status status, Types.NestedField files, Types.NestedField rows) {
        var counts = entries.stream()
                .filter(entry -> entry.status() == status)
                .mapToLong(entry -> entry.file().recordCount())
                .summaryStatistics();
        listing.put(files.fieldId(), (int) counts.getCount());
        listing.put(rows.fieldId(), counts.getSum());
    }

    private static Map<Integer, @Nullable Object> summary(Type type, List<@Nullable Object> values) {
        Map<Integer, @Nullable Object> summary = new HashMap<>();
        summary.put(CONTAINS_NULL, values.stream().anyMatch(Objects::isNull));
        summary.put(CONTAINS_NAN, values.stream().anyMatch(EditedManifest::isNaN));
        List<Object> ordinary =
                values.stream().filter(value -> value != null && !isNaN(value)).toList();
        if (!ordinary.isEmpty()) {
            Comparator<Object> order = Comparators.forType(type.asPrimitiveType());
            summary.put(ListedManifest.LOWER_BOUND, Conversions.toByteBuffer(type, Collections.min(ordinary, order)));
            summary.put(ListedManifest.UPPER_BOUND, Conversions.toByteBuffer(type, Collections.max(ordinary, order)));
        }
        return summary;
    }

    private static boolean isNaN(@Nullable Object value) {
        return (value instanceof Float || value instanceof Double) && Double.isNaN(((Number) value).doubleValue());
    }

    private void describeIn(AvroStruct row) {
        listing.forEach(row::set);
        int position = row.position(ListedManifest.SUMMARIES);
        if (position >= 0) {
            List<AvroStruct> summaries = new ArrayList<>();
            for (Map<Integer, @Nullable Object> values : partitionSummaries) {
                AvroStruct summary = new AvroStruct(
                        AvroStruct.withoutNull(row.typeAt(position).getElementType()));
                // Several lists are written at once, and a buffer has one position.
                values.forEach(
                        (id, value) -> summary.set(id, value instanceof ByteBuffer bytes ? bytes.duplicate() : value));
                summaries.add(summary);
            }
            row.put(position, summaries);
        }
    }

    /** A manifest's schema with room for first row ids, which one written before format version 3 lacks. */
    private static Schema withRowIds(Schema schema) {
        Schema file = schema.getField("data_file").schema();
        if (new AvroStruct(file).position(FIRST_ROW_ID) >= 0) {
            return schema;
        }
        Schema.Field rowId = AvroSchemaUtil.convert(Types.StructType.of(DataFile.FIRST_ROW_ID))
                .getFields()
                .get(0);
        List<Schema.Field> fileFields = Stream.concat(file.getFields().stream(), Stream.of(rowId))
                .map(field -> new Schema.Field(field, field.schema()))
                .toList();
        Schema wider = Schema.createRecord(file.getName(), null, file.getNamespace(), false, fileFields);
        List<Schema.Field> fields = schema.getFields().stream()
                .map(field -> new Schema.Field(field, field.name().equals("data_file") ? wider : field.schema()))
                .toList();
        return Schema.createRecord(schema.getName(), null, schema.getNamespace(), false, fields);
    }
}
