package io.dredge.core.access;

import static io.dredge.core.access.Permission.ERASE;
import static io.dredge.core.access.Permission.OPERATE;
import static io.dredge.core.access.Permission.READ_ROWS;
import static io.dredge.core.access.Permission.VIEW;
import static io.dredge.core.access.Permission.WRITE;

import java.util.Locale;
import java.util.Set;

public enum Role {
    VIEWER(VIEW),
    READER(VIEW, READ_ROWS),
    WRITER(VIEW, READ_ROWS, WRITE),
    OPERATOR(VIEW, OPERATE),
    PRIVACY_OFFICER(VIEW, ERASE),
    ADMIN(Permission.values());

    @SuppressWarnings("ImmutableEnumChecker")
    private final Set<Permission> permissions;

    Role(Permission... permissions) {
        this.permissions = Set.of(permissions);
    }

    public boolean allows(Permission permission) {
        return permissions.contains(permission);
    }

    /** The spelling in requests and messages. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
