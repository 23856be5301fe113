package io.dredge.tables.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** A column's type in any format, without its parameters. It reads and compares the type's values. */
public enum SqlType {
    BOOLEAN,
    BYTE,
    SHORT,
    INT,
    LONG,
    DECIMAL,
    FLOAT,
    DOUBLE,
    STRING,
    DATE,
    /** A date and a time of day, without a zone. */
    TIMESTAMP,
    /** An instant. */
    TIMESTAMPTZ,
    TIME,
    UUID,
    BINARY,
    VARIANT,
    /** A column of nothing but nulls. */
    VOID,
    STRUCT,
    LIST,
    MAP,
    /** A type whose values Dredge does not interpret. */
    OTHER;

    private static final Set<SqlType> WITHOUT_CONSTANTS = EnumSet.of(BINARY, VARIANT, VOID, STRUCT, LIST, MAP, OTHER);
    private static final int MOST_DIGITS = 400;
    private static final DateTimeFormatter TIMESTAMP_TEXT = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendPattern("['T'][' ']")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[' '][XXX][X]")
            .optionalEnd()
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    public boolean isWholeNumber() {
        return this == BYTE || this == SHORT || this == INT || this == LONG;
    }

    public boolean isDateOrTimestamp() {
        return this == DATE || this == TIMESTAMP || this == TIMESTAMPTZ;
    }

    /** Whether {@link #read} and {@link #compare} take its values. A predicate tests any other type only for null. */
    public boolean isComparable() {
        return !WITHOUT_CONSTANTS.contains(this);
    }

    /** The name that users write, if the type has no parameters. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /**
     * Reads a constant, a bound or a partition value. Whole numbers and decimals become a {@link BigDecimal}, and both
     * timestamps an {@link Instant}. Text that does not fit throws an {@link IllegalArgumentException}, an
     * {@link ArithmeticException} or a {@link java.time.DateTimeException}.
     */
    public Object read(String text) {
        return switch (this) {
            case BOOLEAN -> bool(text);
            case BYTE, SHORT, INT, LONG, DECIMAL -> number(text);
            case FLOAT -> Float.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case STRING -> text;
            case DATE -> LocalDate.parse(text.strip());
            case TIMESTAMP, TIMESTAMPTZ -> instant(text);
            case TIME -> LocalTime.parse(text);
            case UUID -> java.util.UUID.fromString(text);
            default -> throw new IllegalArgumentException("no constants");
        };
    }

    /** Compares two values in the form that {@link #read} gives. */
    @SuppressWarnings("unchecked")
    public int compare(Object left, Object right) {
        return switch (this) {
            case STRING -> Arrays.compareUnsigned(((String) left).getBytes(UTF_8), ((String) right).getBytes(UTF_8));
            // Adding zero makes the two zeros one.
            case FLOAT, DOUBLE ->
                Double.compare(((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
            default -> ((Comparable<Object>) left).compareTo(right);
        };
    }

    private static boolean bool(String text) {
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException("neither true nor false");
        }
        return Boolean.parseBoolean(text);
    }

    private static BigDecimal number(String text) {
        BigDecimal number = text.length() > MOST_DIGITS ? null : new BigDecimal(text.strip());
        if (number == null || Math.abs((long) number.scale()) > MOST_DIGITS) {
            throw new ArithmeticException("too many digits");
        }
        return number;
    }

    /** A date is its midnight, and a time without an offset is in UTC. */
    private static Instant instant(String text) {
        TemporalAccessor parsed = TIMESTAMP_TEXT.parseBest(text.strip(), OffsetDateTime::from, LocalDateTime::from);
        return parsed instanceof OffsetDateTime time
                ? time.toInstant()
                : LocalDateTime.from(parsed).toInstant(ZoneOffset.UTC);
    }
}
