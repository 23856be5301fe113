package io.dredge.store.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.access.Caller;
import io.dredge.core.access.Grant;
import io.dredge.core.access.Role;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.sql.ResultSet;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** The API tokens and the grants. */
@Component
public class AccessStore {
    /** Starts every API token, so that a scanner can find one that has leaked. */
    public static final String PREFIX = "dredge_";

    private static final String TOKEN = "token:";

    public record ApiToken(
            String name,
            String createdBy,
            Instant createdAt,
            @Nullable Instant expiresAt) {}

    public record Granted(String subject, Role role, String scope) {}

    private final SecureRandom random = new SecureRandom();
    private final JdbcClient jdbc;

    AccessStore(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    public List<Grant> grantsOf(List<String> subjects) {
        return jdbc.sql(
                        "select distinct role, scope from access_grant where subject in (:subjects) order by scope, role")
                .param("subjects", subjects)
                .query(Grant.class)
                .list();
    }

    public Optional<String> subjectOf(String token) {
        return jdbc.sql(
                        "select 'token:' || name from api_token where hash = ? and (expires_at is null or expires_at > now())")
                .param(hash(token))
                .query(String.class)
                .optional();
    }

    @Transactional
    public String issue(String name, List<Grant> grants, @Nullable Duration lifetime, Caller issuer) {
        byte[] secret = new byte[32];
        random.nextBytes(secret);
        String token = PREFIX + HexFormat.of().formatHex(secret);
        int stored = jdbc.sql("""
                        insert into api_token (name, hash, created_by, expires_at)
                        values (?, ?, ?, now() + make_interval(secs => ?::float8)) on conflict do nothing""")
                .params(name, hash(token), issuer.name())
                .param(lifetime == null ? null : lifetime.toMillis() / 1000.0)
                .update();
        if (stored == 0) {
            throw new DredgeException(ErrorCode.RESOURCE_IN_USE, "There is already a token named '" + name + "'");
        }
        replaceGrants(TOKEN + name, grants);
        return token;
    }

    @Transactional
    public void revoke(String name) {
        replaceGrants(TOKEN + name, List.of());
        jdbc.sql("delete from api_token where name = ?").param(name).update();
    }

    @Transactional
    public void replaceGrants(String subject, List<Grant> grants) {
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

    public List<ApiToken> tokens() {
        return jdbc.sql("select name, created_by, created_at, expires_at from api_token order by name")
                .query(ApiToken.class)
                .list();
    }

    public List<Granted> grants() {
        return jdbc.sql("select * from access_grant order by subject, scope, role")
                .query(Granted.class)
                .list();
    }

    private void requireToken(String name) {
        if (!jdbc.sql("select 1 from api_token where name = ?").param(name).query(ResultSet::next)) {
            throw new DredgeException(ErrorCode.NOT_FOUND, "There is no token named '" + name + "'");
        }
    }

    /** A token is 256 random bits, so a plain hash is as safe as a slow one. */
    public static byte[] hash(String token) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
