package io.dredge.core.access;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.stream.Stream;

/**
 * A role within a scope.
 *
 * @param scope {@code *}, a catalog ({@code lake}) or a namespace ({@code lake.sales}); it covers those nested in it
 */
public record Grant(Role role, String scope) {
    public static final String EVERYWHERE = "*";

    public Grant {
        if (role == null || scope == null) {
            throw new DredgeException(ErrorCode.INVALID_REQUEST, "A grant needs a 'role' and a 'scope'");
        }
        if (!scope.equals(EVERYWHERE)
                && Stream.of(scope.split("\\.", -1)).anyMatch(part -> part.isBlank() || part.contains(EVERYWHERE))) {
            throw new DredgeException(
                    ErrorCode.INVALID_REQUEST,
                    "A scope is '*', a catalog or a namespace such as lake.sales, not '" + scope + "'");
        }
    }

    public boolean covers(String other) {
        return scope.equals(EVERYWHERE) || scope.equals(other) || other.startsWith(scope + ".");
    }
}
