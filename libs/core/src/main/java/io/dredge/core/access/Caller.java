package io.dredge.core.access;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Who sent a request, and what they were granted. A scope is {@code *}, a catalog or {@code catalog.namespace}.
 *
 * @param name what the audit trail calls them: {@code token:etl}, {@code user:1234}
 */
public record Caller(String name, List<Grant> grants) {
    public Caller {
        grants = List.copyOf(grants);
    }

    public static Caller admin(String name) {
        return new Caller(name, List.of(new Grant(Role.ADMIN, Grant.EVERYWHERE)));
    }

    /** The namespace of a table's id. No part of an id holds a dot. */
    public static String scopeOf(String tableId) {
        return tableId.substring(0, Math.max(0, tableId.lastIndexOf('.')));
    }

    public boolean may(Permission permission, String scope) {
        return granting(permission).anyMatch(grant -> grant.covers(scope));
    }

    /** Whether a list of namespaces shows this one: the caller can view it, or one nested in it. */
    public boolean sees(String scope) {
        return may(Permission.VIEW, scope)
                || granting(Permission.VIEW).anyMatch(grant -> grant.scope().startsWith(scope + "."));
    }

    public List<String> scopes(Permission permission) {
        return granting(permission).map(Grant::scope).distinct().toList();
    }

    public void require(Permission permission, String scope) {
        if (!may(permission, scope)) {
            throw forbidden(permission, " on '" + scope + "'");
        }
    }

    public void requireOnTable(Permission permission, String tableId) {
        require(permission, scopeOf(tableId));
    }

    public void requireSomewhere(Permission permission) {
        if (scopes(permission).isEmpty()) {
            throw forbidden(permission, "");
        }
    }

    private Stream<Grant> granting(Permission permission) {
        return grants.stream().filter(grant -> grant.role().allows(permission));
    }

    private DredgeException forbidden(Permission permission, String where) {
        String roles = Stream.of(Role.values())
                .filter(role -> role.allows(permission))
                .map(Role::label)
                .collect(Collectors.joining(" or "));
        return new DredgeException(ErrorCode.FORBIDDEN, name + " needs the role " + roles + where);
    }
}
