package io.dredge.iceberg.manifests;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericFixed;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/** Turns one manifest's stored partition tuples into Iceberg's representation, widening promoted types. */
final class PartitionTuples {
    private static final int MICROS_PER_MILLI = 1_000;
    static final PartitionTuples UNPARTITIONED =
            new PartitionTuples(new AvroStruct(AvroSchemaUtil.convert(Types.StructType.of(), "partition")), null);

    private final PartitionData empty;
    private final int[] positions;
    private final boolean[] inMillis;

    /** @param spec gives the types, or is null for the stored ones */
    PartitionTuples(AvroStruct stored, @Nullable PartitionSpec spec) {
        List<Types.NestedField> fields = new ArrayList<>(
                (spec == null ? AvroSchemaUtil.convert(stored.getSchema()).asStructType() : spec.partitionType())
                        .fields());
        positions = new int[fields.size()];
        inMillis = new boolean[fields.size()];
        boolean inOrder = spec == null
                || (!AvroStruct.hasFieldIds(stored.getSchema())
                        && stored.getSchema().getFields().size() == fields.size());
        for (int at = 0; at < positions.length; at++) {
            Types.NestedField field = fields.get(at);
            positions[at] = inOrder ? at : stored.position(field.fieldId());
            if (positions[at] >= 0) {
                Schema own = stored.typeAt(positions[at]);
                inMillis[at] = own.getLogicalType() instanceof LogicalTypes.TimestampMillis;
                // The spec no longer knows the type of a column that was dropped.
                if (field.type().typeId() == Type.TypeID.UNKNOWN && own.getType() != Schema.Type.NULL) {
                    fields.set(
                            at, Types.NestedField.optional(field.fieldId(), field.name(), AvroSchemaUtil.convert(own)));
                }
            }
        }
        empty = new PartitionData(Types.StructType.of(fields));
    }

    Types.StructType type() {
        return empty.getPartitionType();
    }

    /** The file of an unpartitioned spec need not have a tuple. */
    PartitionData of(AvroStruct file) {
        if (positions.length == 0) {
            return empty;
        }
        AvroStruct stored = (AvroStruct) file.require(DataFile.PARTITION_ID);
        PartitionData tuple = empty.copy();
        for (int at = 0; at < positions.length; at++) {
            Object value = positions[at] < 0 ? null : stored.get(positions[at]);
            if (value != null) {
                tuple.set(at, inMillis[at] ? (Object) ((Long) value * MICROS_PER_MILLI) : as(tuple.getType(at), value));
            }
        }
        return tuple;
    }

    private static Object as(Type type, Object stored) {
        Object value = stored instanceof GenericFixed fixed ? ByteBuffer.wrap(fixed.bytes()) : stored;
        if (value instanceof ByteBuffer bytes && type instanceof Types.DecimalType decimal) {
            return new BigDecimal(new BigInteger(ByteBuffers.toByteArray(bytes)), decimal.scale());
        }
        return switch (type.typeId()) {
            case UUID -> value instanceof ByteBuffer bytes ? UUIDUtil.convert(bytes.duplicate()) : value;
            case LONG -> value instanceof Integer narrow ? (Object) narrow.longValue() : value;
            case DOUBLE -> value instanceof Float narrow ? (Object) narrow.doubleValue() : value;
            default -> value instanceof CharSequence text ? text.toString() : value;
        };
    }
}
