package io.dredge.rewrite.calendar;

import io.dredge.rewrite.encoding.Bytes;
import io.dredge.rewrite.model.ColumnSummary;
import io.dredge.rewrite.scan.ParquetFile;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;

/** Finds the values on which the calendars can differ: dates before 15 October 1582, and times before 1900. */
public final class EarlyValues {
    private static final Instant FIRST_COMMON_TIME = Instant.ofEpochMilli(HybridCalendar.FIRST_COMMON_MILLIS);

    private EarlyValues() {}

    static boolean mayLieIn(ColumnSummary summary) {
        PrimitiveType type = summary.column().getPrimitiveType();
        Binary lower = summary.lower();
        return lower == null ? StoredTimes.isInt96(type) : isEarly(type, lower.getBytes(), 0);
    }

    static boolean lieIn(ParquetFile file) {
        return file.schema().getColumns().stream().anyMatch(leaf -> lieIn(file, leaf));
    }

    /** Reads the leaf only if the footer has no bounds for it. */
    public static boolean lieIn(ParquetFile file, ColumnDescriptor leaf) {
        PrimitiveType type = leaf.getPrimitiveType();
        if (!StoredTimes.isInt96(type) && StoredTimes.unitOf(type).isEmpty()) {
            return false;
        }
        ColumnPath path = ColumnPath.get(leaf.getPath());
        Optional<byte[]> lower = file.lowerBound(path);
        return lower.isPresent()
                ? isEarly(type, lower.get(), 0)
                : file.anyRow(path, value -> isEarly(type, value.array(), value.offset()));
    }

    /** @param bytes holds a plain-encoded value of any type */
    public static boolean isEarly(PrimitiveType type, byte[] bytes, int at) {
        if (StoredTimes.isInt96(type)) {
            return StoredTimes.ofInt96(bytes, at).isBefore(FIRST_COMMON_TIME);
        }
        return StoredTimes.unitOf(type)
                .filter(unit -> unit == ChronoUnit.DAYS
                        ? Bytes.getInt(bytes, at) < HybridCalendar.FIRST_COMMON_DAY
                        : Instant.EPOCH.plus(Bytes.getLong(bytes, at), unit).isBefore(FIRST_COMMON_TIME))
                .isPresent();
    }
}
