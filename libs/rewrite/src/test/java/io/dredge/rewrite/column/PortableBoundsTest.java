package io.dredge.rewrite.column;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.junit.jupiter.api.Test;

class PortableBoundsTest {
    @Test
    void infinityStandsForNanWhereBoundsAreRequired() {
        byte[] one = ByteBuffer.allocate(Double.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putDouble(1)
                .array();

        ValueBounds mixed = PortableBounds.whereRequired(
                Types.optional(PrimitiveTypeName.DOUBLE).named("d"), new ValueBounds(one, one, 1, true));
        ValueBounds onlyNan = PortableBounds.whereRequired(
                Types.optional(PrimitiveTypeName.FLOAT).named("f"), new ValueBounds(null, null, 1, true));

        assertThat(mixed.lower()).isEqualTo(one);
        assertThat(ByteBuffer.wrap(mixed.upper()).order(ByteOrder.LITTLE_ENDIAN).getDouble())
                .isEqualTo(Double.POSITIVE_INFINITY);
        assertThat(ByteBuffer.wrap(onlyNan.lower())
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .getFloat())
                .isEqualTo(Float.POSITIVE_INFINITY);
        assertThat(onlyNan.upper()).isEqualTo(onlyNan.lower());
    }
}
