package io.dredge.core.evolution;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One change to a schema.
 *
 * @param column a path with dots for a nested field
 * @param to a renamed column's new name
 */
public record SchemaChange(
        Action action,
        String column,
        @Nullable String type,
        @Nullable String to,
        @Nullable String comment) {
    public enum Action {
        ADD,
        DROP,
        RENAME,
        WIDEN,
        MAKE_OPTIONAL,
        COMMENT
    }

    public SchemaChange {
        if (action == null || column == null || column.isBlank()) {
            throw new DredgeException(ErrorCode.INVALID_REQUEST, "A change needs an 'action' and a 'column'");
        }
        expect(action, "type", type, action == Action.ADD || action == Action.WIDEN);
        expect(action, "to", to, action == Action.RENAME);
        if (action != Action.ADD) {
            expect(action, "comment", comment, action == Action.COMMENT);
        }
    }

    public TypeName parsedType() {
        return TypeName.parse(Objects.requireNonNull(type));
    }

    public String newName() {
        return Objects.requireNonNull(to);
    }

    private static void expect(Action action, String field, @Nullable String value, boolean needed) {
        if (needed == (value == null || (value.isBlank() && action != Action.COMMENT))) {
            throw new DredgeException(
                    ErrorCode.INVALID_REQUEST,
                    "The action " + action.name().toLowerCase(Locale.ROOT) + (needed ? " needs a '" : " takes no '")
                            + field + "'");
        }
    }
}
