package io.dredge.tables.retention;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.retention.Retainable;
import io.dredge.tables.filter.ValueRange;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import io.dredge.tables.schema.TableSchema;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** The column that gives a row's age, and the instant before which its values are old. */
public record Cutoff(TableColumn column, Instant instant) {
    static Cutoff of(TableSchema schema, Retainable.Limit limit) {
        TableColumn column = schema.require("column", limit.column());
        if (!column.type().isDateOrTimestamp()) {
            throw new DredgeException(
                    ErrorCode.INVALID_OPTION,
                    "Option 'column': " + limit.column() + " is a " + column.fullTypeName()
                            + ", not a date or a timestamp");
        }
        return new Cutoff(
                column, column.is(SqlType.DATE) ? limit.cutoff().truncatedTo(ChronoUnit.DAYS) : limit.cutoff());
    }

    /** Whether every row within the bounds is old. */
    public boolean coversAll(ValueRange bounds) {
        return bounds.upper() != null && !bounds.nulls() && isOld(bounds.upper());
    }

    /** False only if no row within the bounds is old. */
    public boolean mayCoverAny(ValueRange bounds) {
        return bounds.values() && (bounds.lower() == null || isOld(bounds.lower()));
    }

    private boolean isOld(Object value) {
        return (value instanceof LocalDate day ? day.atStartOfDay().toInstant(ZoneOffset.UTC) : (Instant) value)
                .isBefore(instant);
    }
}
