package io.dredge.iceberg.files;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * One partition of one spec, as a key that survives JSON. Iceberg's own JSON cannot hold a NaN or a void field.
 *
 * @param values in Iceberg's binary form, as Base64
 */
public record PartitionId(int spec, List<@Nullable String> values) {
    public PartitionId {
        values = Collections.unmodifiableList(new ArrayList<>(values));
    }

    public static PartitionId of(PartitionSpec spec, StructLike tuple) {
        List<@Nullable String> values = new ArrayList<>();
        for (NestedField field : spec.partitionType().fields()) {
            ByteBuffer bytes = Conversions.toByteBuffer(field.type(), tuple.get(values.size(), Object.class));
            values.add(bytes == null ? null : Base64.getEncoder().encodeToString(ByteBuffers.toByteArray(bytes)));
        }
        return new PartitionId(spec.specId(), values);
    }

    /** Once a partition column is dropped, its values can be neither read nor written. */
    public static boolean isKnown(PartitionSpec spec) {
        return spec.fields().stream()
                .allMatch(field -> field.transform().equals(Transforms.alwaysNull())
                        || spec.schema().findField(field.sourceId()) != null);
    }

    public PartitionData tuple(PartitionSpec partitioning) {
        PartitionData tuple = new PartitionData(partitioning.partitionType());
        for (int i = 0; i < values.size(); i++) {
            tuple.set(i, value(i, tuple.getType(i)));
        }
        return tuple;
    }

    /** Where the table's own writers would put a new file of this partition. */
    public String newLocation(LocationProvider locations, TableMetadata table, String name) {
        PartitionSpec partitioning = table.spec(spec);
        return partitioning.isPartitioned()
                ? locations.newDataLocation(partitioning, tuple(partitioning), name)
                : locations.newDataLocation(name);
    }

    /** The internal value of one field. */
    @Nullable
    Object value(int position, Type type) {
        String encoded = values.get(position);
        if (encoded == null) {
            return null;
        }
        Object value = Conversions.fromByteBuffer(
                type, ByteBuffer.wrap(Base64.getDecoder().decode(encoded)));
        return value instanceof CharSequence text ? text.toString() : value;
    }
}
