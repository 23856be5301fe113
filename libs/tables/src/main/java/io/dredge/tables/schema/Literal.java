package io.dredge.tables.schema;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.function.Function;

/** A constant in a predicate, as it was written. The column that it is compared with decides how it is read. */
public record Literal(String text) {
    private static final int MOST_DIGITS = 400;
    private static final DateTimeFormatter TIMESTAMP = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendPattern("['T'][' ']")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[' '][XXX][X]")
            .optionalEnd()
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    /** Reads the constant, or refuses it as not being a value of the column. */
    public <T> T as(TableColumn column, Function<Literal, T> reader) {
        try {
            return reader.apply(this);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw new DredgeException(
                    ErrorCode.INVALID_OPTION,
                    "Option 'where': '" + text + "' is not a value of column " + column.dottedName() + ", which is a "
                            + column.fullTypeName(),
                    e);
        }
    }

    public BigDecimal number() {
        BigDecimal number = text.length() > MOST_DIGITS ? null : new BigDecimal(text.strip());
        if (number == null || Math.abs((long) number.scale()) > MOST_DIGITS) {
            throw new ArithmeticException("too many digits");
        }
        return number;
    }

    public boolean bool() {
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException("neither true nor false");
        }
        return Boolean.parseBoolean(text);
    }

    public LocalDate date() {
        return LocalDate.parse(text.strip());
    }

    /** A date is its midnight, and a time without an offset is in UTC. */
    public Instant instant() {
        TemporalAccessor parsed = TIMESTAMP.parseBest(text.strip(), OffsetDateTime::from, LocalDateTime::from);
        return parsed instanceof OffsetDateTime time
                ? time.toInstant()
                : LocalDateTime.from(parsed).toInstant(ZoneOffset.UTC);
    }
}
