package io.dredge.tables.schema;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The checks of a schema change, for formats whose libraries make none. */
public final class SchemaChangeRules {
    private static final List<String> WHOLE_NUMBERS = List.of("byte", "short", "int", "long");
    private static final Set<String> PRIMITIVES =
            Set.of("boolean", "int", "long", "float", "double", "string", "binary", "date", "timestamp", "timestamptz");

    private SchemaChangeRules() {}

    /** The path of a column that is to be added. What lies before its last dot must name a struct. */
    public static List<String> newPath(TableSchema schema, String column) {
        int dot = column.lastIndexOf('.');
        if (dot < 0) {
            return List.of(column);
        }
        TableColumn parent = schema.require("column", column.substring(0, dot));
        if (!parent.is(SqlType.STRUCT)) {
            throw invalid(parent.dottedName() + " is not a struct");
        }
        return TableColumn.below(parent.path(), column.substring(dot + 1));
    }

    public static void requireFree(String name, Stream<String> taken) {
        if (taken.anyMatch(name::equalsIgnoreCase)) {
            throw invalid("There is a column " + name + " already");
        }
    }

    /** @param others the primitives that this format has besides those that all have */
    public static void requirePrimitive(String type, String format, Set<String> others) {
        if (!PRIMITIVES.contains(type)
                && !others.contains(type)
                && DecimalDigits.parse(type).filter(DecimalDigits::isValid).isEmpty()) {
            throw invalid("'" + type + "' is not a type that a " + format + " table can be given");
        }
    }

    /** @param allowed whether the format lets this column's type change at all */
    public static void requireWider(TableColumn column, String type, boolean allowed) {
        if (!allowed || !isWider(column, type)) {
            throw invalid(column.dottedName() + " cannot be widened from " + column.fullTypeName() + " to " + type);
        }
    }

    public static DredgeException invalid(String message) {
        return new DredgeException(ErrorCode.INVALID_REQUEST, message);
    }

    public static DredgeException unsupported(String message) {
        return new DredgeException(ErrorCode.UNSUPPORTED, message);
    }

    private static boolean isWider(TableColumn from, String to) {
        return switch (from.type()) {
            case BYTE, SHORT, INT ->
                WHOLE_NUMBERS.indexOf(to) > WHOLE_NUMBERS.indexOf(from.typeName()) || to.equals("double");
            case FLOAT -> to.equals("double");
            case DATE -> to.equals("timestamp");
            default ->
                DecimalDigits.parse(to)
                        .flatMap(wider -> from.decimal().filter(wider::isWiderThan))
                        .isPresent();
        };
    }
}
