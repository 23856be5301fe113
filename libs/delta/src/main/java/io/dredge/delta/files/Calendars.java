package io.dredge.delta.files;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.model.ColumnSummary;
import io.dredge.rewrite.model.Input;
import io.dredge.rewrite.model.OutputFile;
import io.dredge.rewrite.scan.ParquetFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Spark 2, and later ones on request, write very old dates in the Julian calendar and say so in the footer. A merged
 * file has one footer, so such dates would silently shift.
 */
final class Calendars {
    private static final String VERSION = "org.apache.spark.version";
    /** Tells Spark that a file's dates are Gregorian throughout, so that it neither shifts nor refuses them. */
    static final Map<String, String> GREGORIAN = Map.of(VERSION, "3.2.0");

    private static final long FIRST_COMMON_DAY = LocalDate.of(1582, 10, 15).toEpochDay();
    private static final long FIRST_COMMON_MICROS =
            LocalDate.of(1900, 1, 1).toEpochDay() * Duration.ofDays(1).toMillis() * 1_000;

    private Calendars() {}

    /** Reads the inputs' footers only if the output has a value on which the calendars differ. */
    static void requireGregorian(RewriteEngine engine, List<Input> inputs, List<OutputFile> outputs) {
        if (outputs.stream().flatMap(file -> file.columns().stream()).noneMatch(Calendars::isAncient)) {
            return;
        }
        for (Input input : inputs) {
            ParquetFile file = engine.open(input.location(), input.size());
            Map<String, String> footer = file.metadata();
            String version = footer.getOrDefault(VERSION, "");
            boolean int96 = file.schema().getColumns().stream()
                    .anyMatch(column ->
                            column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96);
            if (footer.containsKey("org.apache.spark.legacyDateTime")
                    || version.startsWith("2.")
                    || (int96 && (footer.containsKey("org.apache.spark.legacyINT96") || version.startsWith("3.0.")))) {
                throw new DredgeException(
                        ErrorCode.UNSUPPORTED,
                        input.location()
                                + " uses Spark's legacy calendar, and its group has dates before 1582 or times before 1900, which a rewrite would shift. Have Spark 3.1 or later rewrite it once");
            }
        }
    }

    private static boolean isAncient(ColumnSummary summary) {
        if (summary.lower() == null) {
            return false;
        }
        LogicalTypeAnnotation type = summary.column().getPrimitiveType().getLogicalTypeAnnotation();
        ByteBuffer lower = summary.lower().toByteBuffer().slice().order(ByteOrder.LITTLE_ENDIAN);
        return type instanceof LogicalTypeAnnotation.DateLogicalTypeAnnotation
                ? lower.getInt() < FIRST_COMMON_DAY
                : type instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation
                        && lower.getLong() < FIRST_COMMON_MICROS;
    }
}
