package io.dredge.delta.evolution;

import io.dredge.delta.actions.ProtocolAction;
import io.dredge.delta.schema.DeltaColumns;
import io.dredge.tables.schema.DecimalDigits;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Delta's primitive types, by the names that requests use for every format. */
final class DeltaPrimitiveTypes {
    private static final List<String> WHOLE = List.of("byte", "short", "integer", "long");
    private static final Set<String> PLAIN = Set.of(
            "boolean",
            "byte",
            "short",
            "int",
            "timestamp",
            "timestamptz",
            "long",
            "float",
            "double",
            "date",
            "string",
            "binary");

    private DeltaPrimitiveTypes() {}

    static String named(String name, ProtocolAction protocol) {
        if (name.equals("timestamp") && !protocol.lists("timestampNtz")) {
            throw DeltaSchemaEdit.unsupported(
                    "A timestamp without a zone needs the table feature timestampNtz. For Spark's TIMESTAMP, write timestamptz");
        }
        if (!PLAIN.contains(name)
                && DecimalDigits.parse(name).filter(DecimalDigits::isValid).isEmpty()) {
            throw DeltaSchemaEdit.invalid("'" + name + "' is not a type that a Delta table can be given");
        }
        return DeltaColumns.logTypeName(name);
    }

    static boolean widens(TableColumn from, String to) {
        if (from.isWholeNumber()) {
            return WHOLE.indexOf(to) > WHOLE.indexOf(DeltaColumns.logTypeName(from))
                    || (to.equals("double") && !from.is(SqlType.LONG));
        }
        Optional<DecimalDigits> wider = DecimalDigits.parse(to);
        if (wider.isPresent()) {
            return from.decimal().filter(wider.get()::isWiderThan).isPresent();
        }
        return (from.is(SqlType.FLOAT) && to.equals("double")) || (from.is(SqlType.DATE) && to.equals("timestamp_ntz"));
    }
}
