package io.dredge.system.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import io.dredge.harness.Api;
import io.dredge.harness.Installation;
import io.dredge.harness.Standalones;
import io.dredge.standalone.server.Standalone;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A Dredge that trusts a small provider of the test's own, and has a low rate limit. */
class OidcTest {
    private static RSAKey key;
    private static HttpServer provider;
    private static String issuer;
    private static Standalone standalone;
    private static Installation dredge;

    @BeforeAll
    static void start(@TempDir Path data) throws IOException, JOSEException {
        key = new RSAKeyGenerator(2048).keyID("first").generate();
        provider = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        issuer = "http://127.0.0.1:" + provider.getAddress().getPort();
        serve(
                "/.well-known/openid-configuration",
                "{\"issuer\": \"%s\", \"jwks_uri\": \"%s/keys\"}".formatted(issuer, issuer));
        serve("/keys", new JWKSet(key.toPublicJWK()).toString());
        provider.start();
        standalone = Standalones.startPaused(
                data,
                Map.of(
                        "dredge.oidc.issuer", issuer,
                        "dredge.oidc.audience", "dredge",
                        "dredge.requests-per-second", "4"));
        dredge = new Installation(data);
        grant("user:u1", "operator", "lake.sales");
        grant("group:/analysts", "viewer", "lake");
    }

    @AfterAll
    static void stop() {
        standalone.close();
        provider.stop(0);
    }

    @Test
    void aUserHasTheirOwnGrantsAndThoseOfTheirGroups() throws JOSEException {
        var me = me(sign(claims("u1").claim("groups", List.of("/analysts", "other")), key))
                .ok();

        assertThat(me.get("name").asString()).isEqualTo("user:u1");
        assertThat(me.get("grants").findValuesAsString("role")).containsExactly("viewer", "operator");
    }

    @Test
    void aUserWithNoGrantMayDoNothing() throws JOSEException {
        assertThat(me(sign(claims("u2"), key)).code()).isEqualTo("forbidden");
    }

    @Test
    void aTokenThatIsNotTheProvidersOrNotForDredgeOrNotCurrentIsRefused() throws JOSEException {
        List<String> tokens = List.of(
                sign(claims("u1"), new RSAKeyGenerator(2048).keyID("first").generate()),
                new PlainJWT(claims("u1").build()).serialize(),
                sign(claims("u1").issuer(issuer + "/other"), key),
                sign(claims("u1").audience("other"), key),
                sign(claims("u1").expirationTime(Date.from(Instant.now().minusSeconds(600))), key),
                sign(claims("u1").expirationTime(null), key),
                sign(claims(null), key),
                "a.b.c");

        assertThat(tokens).allSatisfy(token -> assertThat(me(token).status()).isEqualTo(401));
    }

    @Test
    void aCallerPastTheRateIsToldToWaitAndSlowsNoOther() throws JOSEException {
        String hasty = sign(claims("u3").claim("groups", "/analysts"), key);

        Api.Answer refusal = IntStream.range(0, 1_000)
                .mapToObj(i -> me(hasty))
                .filter(answer -> answer.status() != 200)
                .findFirst()
                .orElseThrow();

        assertThat(refusal.code()).isEqualTo("too_many_requests");
        assertThat(refusal.headers().firstValue("Retry-After")).hasValue("1");
        assertThat(dredge.api().get("/me").get("name").asString()).isEqualTo("admin");
    }

    private static Api.Answer me(String token) {
        return dredge.api(token).send("GET", "/me", null);
    }

    private static JWTClaimsSet.Builder claims(String subject) {
        return new JWTClaimsSet.Builder()
                .issuer(issuer)
                .audience("dredge")
                .subject(subject)
                .expirationTime(Date.from(Instant.now().plusSeconds(600)));
    }

    private static String sign(JWTClaimsSet.Builder claims, RSAKey with) throws JOSEException {
        JWSHeader header = new JWSHeader.Builder(JWSAlgorithm.RS256)
                .type(new JOSEObjectType("at+jwt"))
                .keyID(with.getKeyID())
                .build();
        SignedJWT jwt = new SignedJWT(header, claims.build());
        jwt.sign(new RSASSASigner(with));
        return jwt.serialize();
    }

    private static void grant(String subject, String role, String scope) {
        dredge.api()
                .put("/grants", Map.of("subject", subject, "grants", List.of(Map.of("role", role, "scope", scope))));
    }

    private static void serve(String path, String json) {
        provider.createContext(path, exchange -> {
            try (exchange) {
                exchange.getResponseHeaders().set("Content-Type", "application/json");
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(json.getBytes(UTF_8));
            }
        });
    }
}
