package io.dredge.iceberg.manifests;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * An Avro record seen by Iceberg's field ids, since names differ between writers. A field that it lacks, or that was
 * not read, is null.
 */
final class AvroStruct implements IndexedRecord {
    private static final int[] PAIR = {-1, -1};
    private static final Map<String, Integer> IDS_BY_NAME = new HashMap<>(Map.of(
            "status", ManifestEntry.STATUS,
            "snapshot_id", ManifestEntry.SNAPSHOT_ID,
            "data_file", ManifestEntry.DATA_FILE,
            "sequence_number", ManifestEntry.DATA_SEQUENCE,
            "file_sequence_number", ManifestEntry.FILE_SEQUENCE));

    static {
        DataFile.getType(StructType.of()).fields().forEach(field -> IDS_BY_NAME.put(field.name(), field.fieldId()));
    }

    private final Schema schema;
    private final int[] ids;
    private final @Nullable Object[] values;

    AvroStruct(Schema schema) {
        this(schema, idsOf(schema), new Object[0]);
    }

    private AvroStruct(Schema schema, int[] ids, @Nullable Object[] values) {
        this.schema = schema;
        this.ids = ids;
        this.values = Arrays.copyOf(values, ids.length);
    }

    static boolean hasFieldIds(Schema schema) {
        return schema.getFields().stream().anyMatch(field -> field.getObjectProp("field-id") != null);
    }

    /** Like Iceberg's reader, it knows the fields of a manifest that has no ids by their names in the table spec. */
    private static int[] idsOf(Schema schema) {
        boolean byName = !hasFieldIds(schema);
        return schema.getFields().stream()
                .map(field -> byName ? IDS_BY_NAME.get(field.name()) : field.getObjectProp("field-id"))
                .mapToInt(id -> id instanceof Number number ? number.intValue() : -1)
                .toArray();
    }

    /** A new record of this schema, whose first fields have the other's values. */
    AvroStruct withValuesOf(AvroStruct other) {
        return new AvroStruct(schema, ids, other.values);
    }

    AvroStruct copy() {
        return withValuesOf(this);
    }

    int idAt(int position) {
        return ids[position];
    }

    /** Negative if there is no such field. */
    int position(int id) {
        for (int position = 0; position < ids.length; position++) {
            if (ids[position] == id) {
                return position;
            }
        }
        return -1;
    }

    Schema typeAt(int position) {
        return withoutNull(schema.getFields().get(position).schema());
    }

    /** BigQuery makes everything optional, even an entry's file and the elements of arrays. */
    static Schema withoutNull(Schema type) {
        return type.isUnion()
                ? type.getTypes().stream()
                        .filter(branch -> branch.getType() != Schema.Type.NULL)
                        .findFirst()
                        .orElse(type)
                : type;
    }

    @Nullable
    Object value(int id) {
        int position = position(id);
        return position < 0 ? null : values[position];
    }

    Object require(int id) {
        return Objects.requireNonNull(value(id), () -> "Field " + id + " is missing");
    }

    @Nullable
    Long number(int id) {
        return value(id) instanceof Number number ? number.longValue() : null;
    }

    long number(int id, long otherwise) {
        return value(id) instanceof Number number ? number.longValue() : otherwise;
    }

    /** Does nothing if the record has no such field. */
    void set(int id, @Nullable Object value) {
        int position = position(id);
        if (position >= 0) {
            values[position] = value;
        }
    }

    @Override
    public Schema getSchema() {
        return schema;
    }

    @Override
    public void put(int position, @Nullable Object value) {
        values[position] = value;
    }

    /** The value as Avro writes it, which for a map by column id is a list of pairs. */
    @Override
    public @Nullable Object get(int position) {
        if (values[position] instanceof Map<?, ?> map && typeAt(position).getType() == Schema.Type.ARRAY) {
            Schema pair = withoutNull(typeAt(position).getElementType());
            return map.entrySet().stream()
                    .map(entry -> new AvroStruct(pair, PAIR, new Object[] {entry.getKey(), entry.getValue()}))
                    .toList();
        }
        return values[position];
    }
}
