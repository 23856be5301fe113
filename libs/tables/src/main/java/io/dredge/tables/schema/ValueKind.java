package io.dredge.tables.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.LocalTime;
import java.util.Arrays;

/** How the values of a column compare. Each kind has one Java type. */
public enum ValueKind {
    /** A {@link Boolean}. */
    BOOLEAN,
    /** A {@link BigDecimal}, for whole numbers too. */
    NUMBER,
    /** A {@link Float}. */
    FLOAT,
    /** A {@link Double}. */
    DOUBLE,
    /** A {@link String}, in the order of its UTF-8 bytes. */
    TEXT,
    /** A {@link LocalDate}. */
    DATE,
    /** An {@link Instant}. A time without a zone is in UTC. */
    TIMESTAMP,
    /** A {@link LocalTime}. */
    TIME,
    /** A {@link java.util.UUID}. */
    UUID,
    /** Only tested for null. */
    UNORDERED;

    /** Reads a constant, and throws what {@link Literal#as} expects if it does not fit. */
    public Object read(Literal literal) {
        return switch (this) {
            case BOOLEAN -> literal.bool();
            case NUMBER -> literal.number();
            case FLOAT -> Float.valueOf(literal.text());
            case DOUBLE -> Double.valueOf(literal.text());
            case TEXT -> literal.text();
            case DATE -> literal.date();
            case TIMESTAMP -> literal.instant();
            case TIME -> LocalTime.parse(literal.text());
            case UUID -> java.util.UUID.fromString(literal.text());
            case UNORDERED -> throw new IllegalArgumentException("no order");
        };
    }

    @SuppressWarnings("unchecked")
    public int compare(Object left, Object right) {
        return switch (this) {
            case TEXT -> Arrays.compareUnsigned(((String) left).getBytes(UTF_8), ((String) right).getBytes(UTF_8));
            // Adding zero makes the two zeros one.
            case FLOAT, DOUBLE ->
                Double.compare(((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
            default -> ((Comparable<Object>) left).compareTo(right);
        };
    }
}
