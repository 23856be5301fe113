package io.dredge.tables.schema;

import java.util.Locale;

/** A column's type in any format, without its parameters. */
public enum SqlType {
    BOOLEAN(ValueKind.BOOLEAN),
    BYTE(ValueKind.NUMBER),
    SHORT(ValueKind.NUMBER),
    INT(ValueKind.NUMBER),
    LONG(ValueKind.NUMBER),
    DECIMAL(ValueKind.NUMBER),
    FLOAT(ValueKind.FLOAT),
    DOUBLE(ValueKind.DOUBLE),
    STRING(ValueKind.TEXT),
    DATE(ValueKind.DATE),
    /** A date and a time of day, without a zone. */
    TIMESTAMP(ValueKind.TIMESTAMP),
    /** An instant. */
    TIMESTAMPTZ(ValueKind.TIMESTAMP),
    TIME(ValueKind.TIME),
    UUID(ValueKind.UUID),
    BINARY(ValueKind.UNORDERED),
    VARIANT(ValueKind.UNORDERED),
    /** A column of nothing but nulls. */
    VOID(ValueKind.UNORDERED),
    STRUCT(ValueKind.UNORDERED),
    LIST(ValueKind.UNORDERED),
    MAP(ValueKind.UNORDERED),
    /** A type whose values Dredge does not interpret. */
    OTHER(ValueKind.UNORDERED);

    private final ValueKind kind;

    SqlType(ValueKind kind) {
        this.kind = kind;
    }

    /** How a predicate compares values of this type. */
    public ValueKind kind() {
        return kind;
    }

    /** Whether rows can be sorted by a column of this type. */
    public boolean isSortable() {
        return kind != ValueKind.UNORDERED || this == BINARY;
    }

    /** The name that users write, if the type has no parameters. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
