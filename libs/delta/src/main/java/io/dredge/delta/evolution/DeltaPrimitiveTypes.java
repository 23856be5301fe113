package io.dredge.delta.evolution;

import io.dredge.delta.actions.ProtocolAction;
import io.dredge.delta.schema.DeltaField;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Delta's primitive types, by the names that requests use for every format. */
final class DeltaPrimitiveTypes {
    private static final List<String> WHOLE = List.of("byte", "short", "integer", "long");
    private static final Set<String> SAME_NAME =
            Set.of("boolean", "byte", "short", "long", "float", "double", "date", "string", "binary");
    private static final int MOST_DIGITS = 38;

    private DeltaPrimitiveTypes() {}

    static String named(String name, ProtocolAction protocol) {
        if (name.equals("timestamp") && !protocol.lists("timestampNtz")) {
            throw DeltaSchemaEdit.unsupported(
                    "A timestamp without a zone needs the table feature timestampNtz. For Spark's TIMESTAMP, write timestamptz");
        }
        return switch (name) {
            case "int" -> "integer";
            case "timestamp" -> "timestamp_ntz";
            case "timestamptz" -> "timestamp";
            default -> {
                if (!SAME_NAME.contains(name)
                        && DeltaField.decimalOf(name)
                                .filter(decimal -> decimal.precision() >= Math.max(1, decimal.scale())
                                        && decimal.precision() <= MOST_DIGITS)
                                .isEmpty()) {
                    throw DeltaSchemaEdit.invalid("'" + name + "' is not a type that a Delta table can be given");
                }
                yield name;
            }
        };
    }

    static boolean widens(DeltaField from, String to) {
        if (from.isWholeNumber()) {
            return WHOLE.indexOf(to) > WHOLE.indexOf(from.type()) || (to.equals("double") && !from.is("long"));
        }
        Optional<DeltaField.Decimal> wider = DeltaField.decimalOf(to);
        if (wider.isPresent()) {
            return from.decimal()
                    .filter(old -> !old.equals(wider.get())
                            && wider.get().scale() >= old.scale()
                            && wider.get().precision() - wider.get().scale() >= old.precision() - old.scale())
                    .isPresent();
        }
        return (from.is("float") && to.equals("double")) || (from.is("date") && to.equals("timestamp_ntz"));
    }
}
