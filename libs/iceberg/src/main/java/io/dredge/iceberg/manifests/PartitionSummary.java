package io.dredge.iceberg.manifests;

import java.util.Comparator;
import org.apache.avro.Schema;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** What a manifest list says of the values that one partition field has in a manifest. */
final class PartitionSummary {
    private static final int CONTAINS_NULL = 509;
    private static final int CONTAINS_NAN = 518;

    private final Type type;
    private boolean containsNull;
    private boolean containsNaN;
    private @Nullable Object least;
    private @Nullable Object greatest;

    PartitionSummary(Type type) {
        this.type = type;
    }

    void add(@Nullable Object value) {
        if (value == null) {
            containsNull = true;
        } else if ((value instanceof Float || value instanceof Double)
                && Double.isNaN(((Number) value).doubleValue())) {
            containsNaN = true;
        } else {
            Comparator<Object> order = Comparators.forType(type.asPrimitiveType());
            least = least == null || order.compare(value, least) < 0 ? value : least;
            greatest = greatest == null || order.compare(value, greatest) > 0 ? value : greatest;
        }
    }

    AvroStruct as(Schema schema) {
        AvroStruct summary = new AvroStruct(schema);
        summary.set(CONTAINS_NULL, containsNull);
        summary.set(CONTAINS_NAN, containsNaN);
        if (least != null) {
            // Several lists are written at once, and a buffer has one position.
            summary.set(
                    ListedManifest.LOWER_BOUND,
                    Conversions.toByteBuffer(type, least).duplicate());
            summary.set(
                    ListedManifest.UPPER_BOUND,
                    Conversions.toByteBuffer(type, greatest).duplicate());
        }
        return summary;
    }
}
