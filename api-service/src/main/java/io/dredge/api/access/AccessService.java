package io.dredge.api.access;

import io.dredge.core.access.Caller;
import io.dredge.core.access.Grant;
import io.dredge.core.access.Role;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.store.access.AccessStore;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Keeps API tokens and grants. */
@Component
@Transactional
class AccessService {
    private static final String TOKEN = "token:";

    record ApiToken(
            String name,
            String createdBy,
            Instant createdAt,
            @Nullable Instant expiresAt) {}

    record Granted(String subject, Role role, String scope) {}

    private final SecureRandom random = new SecureRandom();
    private final JdbcClient jdbc;

    AccessService(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    String issue(String name, List<Grant> grants, @Nullable Duration lifetime, Caller issuer) {
        byte[] secret = new byte[32];
        random.nextBytes(secret);
        String token = AccessStore.PREFIX + HexFormat.of().formatHex(secret);
        int stored = jdbc.sql("""
                        insert into api_token (name, hash, created_by, expires_at)
                        values (?, ?, ?, now() + make_interval(secs => ?::float8)) on conflict do nothing""")
                .params(name, AccessStore.hash(token), issuer.name())
                .param(lifetime == null ? null : lifetime.toMillis() / 1000.0)
                .update();
        if (stored == 0) {
            throw new DredgeException(ErrorCode.RESOURCE_IN_USE, "There is already a token named '" + name + "'");
        }
        replaceGrants(TOKEN + name, grants);
        return token;
    }

    void revoke(String name) {
        replaceGrants(TOKEN + name, List.of());
        jdbc.sql("delete from api_token where name = ?").param(name).update();
    }

    void replaceGrants(String subject, List<Grant> grants) {
        // Two replacements at once would otherwise leave the union of both.
        jdbc.sql("lock table access_grant in exclusive mode").update();
        if (subject.startsWith(TOKEN)) {
            requireToken(subject.substring(TOKEN.length()));
        }
        jdbc.sql("delete from access_grant where subject = ?").param(subject).update();
        for (Grant grant : grants) {
            jdbc.sql("insert into access_grant values (?, ?, ?) on conflict do nothing")
                    .params(subject, grant.role().name(), grant.scope())
                    .update();
        }
    }

    List<ApiToken> tokens() {
        return jdbc.sql("select name, created_by, created_at, expires_at from api_token order by name")
                .query(ApiToken.class)
                .list();
    }

    List<Granted> grants() {
        return jdbc.sql("select * from access_grant order by subject, scope, role")
                .query(Granted.class)
                .list();
    }

    private void requireToken(String name) {
        if (jdbc.sql("select name from api_token where name = ?")
                .param(name)
                .query()
                .listOfRows()
                .isEmpty()) {
            throw new DredgeException(ErrorCode.NOT_FOUND, "There is no token named '" + name + "'");
        }
    }
}
