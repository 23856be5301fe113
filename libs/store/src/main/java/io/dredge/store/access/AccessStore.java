package io.dredge.store.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.access.Grant;
import io.dredge.core.access.Role;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads API tokens and grants, which the API keeps. */
@Component
public class AccessStore {
    /** Starts every API token, so that a scanner can find one that has leaked. */
    public static final String PREFIX = "dredge_";

    private final JdbcClient jdbc;

    AccessStore(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** A token is 256 random bits, so a plain hash is as safe as a slow one. */
    public static byte[] hash(String token) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    public List<Grant> grantsOf(List<String> subjects) {
        return jdbc.sql(
                        "select distinct role, scope from access_grant where subject in (:subjects) order by scope, role")
                .param("subjects", subjects)
                .query((row, number) -> new Grant(Role.valueOf(row.getString("role")), row.getString("scope")))
                .list();
    }

    public Optional<String> subjectOf(String token) {
        return jdbc.sql(
                        "select 'token:' || name from api_token where hash = ? and (expires_at is null or expires_at > now())")
                .param(hash(token))
                .query(String.class)
                .optional();
    }
}
