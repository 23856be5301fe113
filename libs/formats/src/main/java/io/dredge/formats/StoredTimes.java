package io.dredge.formats;

import io.dredge.rewrite.model.Value;
import io.dredge.rewrite.scan.ParquetFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Function;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.roaringbitmap.RoaringBitmap;

/** The ways in which Parquet files store dates and times. */
public final class StoredTimes {
    private static final int JULIAN_DAY_OF_1970 = 2_440_588;

    private StoredTimes() {}

    /** What the numbers of a date or timestamp column count since 1970. Empty for any other, INT96 included. */
    public static Optional<ChronoUnit> unitOf(PrimitiveType type) {
        if (type.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation timestamp) {
            return Optional.of(ChronoUnit.valueOf(timestamp.getUnit().name()));
        }
        return type.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.DateLogicalTypeAnnotation
                ? Optional.of(ChronoUnit.DAYS)
                : Optional.empty();
    }

    /** The positions of the rows whose date or time is before the limit. */
    public static RoaringBitmap rowsBefore(ParquetFile file, ColumnPath leaf, Instant limit) {
        RoaringBitmap old = new RoaringBitmap();
        readerOf(file.schema().getType(leaf.toArray()).asPrimitiveType())
                .ifPresent(reader -> file.find(
                        leaf,
                        value -> reader.apply(value).isBefore(limit),
                        false,
                        (value, row) -> old.add(Math.toIntExact(row))));
        return old;
    }

    /** Reads a column's values as instants, a date as its midnight. Empty if the column holds neither. */
    public static Optional<Function<Value, Instant>> readerOf(PrimitiveType type) {
        if (type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96) {
            return Optional.of(value -> {
                ByteBuffer bytes = ByteBuffer.wrap(value.array(), value.offset(), value.length())
                        .order(ByteOrder.LITTLE_ENDIAN);
                return Instant.EPOCH
                        .plusNanos(bytes.getLong())
                        .plus((long) bytes.getInt() - JULIAN_DAY_OF_1970, ChronoUnit.DAYS);
            });
        }
        return unitOf(type).map(unit -> value -> Instant.EPOCH.plus(value.asLong(), unit));
    }
}
