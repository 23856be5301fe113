package io.dredge.system.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dredge.harness.Api;
import io.dredge.harness.Shared;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.simple.JdbcClient;

class TokensTest {
    private static final List<Map<String, String>> VIEWER = List.of(Map.of("role", "viewer", "scope", "lake.sales"));

    private final Api admin = Shared.dredge().api();
    private final String name = "token-" + UUID.randomUUID();

    @Test
    void aTokenWorksUntilItIsRevoked() {
        Api holder = Shared.dredge().api(issue(Map.of("name", name, "grants", VIEWER)));

        assertThat(holder.get("/me").toString())
                .isEqualTo("{\"name\":\"token:%s\",\"grants\":[{\"role\":\"viewer\",\"scope\":\"lake.sales\"}]}", name);
        assertThat(holder.get("/jobs").get("items")).isEmpty();
        assertThat(admin.send("DELETE", "/tokens/" + name, null).status()).isEqualTo(204);
        assertThat(holder.send("GET", "/me", null).status()).isEqualTo(401);
        assertThat(admin.get("/grants").toString()).doesNotContain(name);
    }

    @Test
    void aTokenIsNeitherStoredNorListed() {
        String secret = issue(Map.of("name", name, "grants", VIEWER)).substring("dredge_".length());

        JdbcClient jdbc = Shared.database();
        assertThat(jdbc.sql("select t::text from api_token t")
                        .query(String.class)
                        .list()
                        .toString())
                .contains(name)
                .doesNotContain(secret);
        assertThat(admin.get("/tokens").toString()).contains(name).doesNotContain(secret);
    }

    @Test
    void aTokenExpires() {
        Api holder = Shared.dredge().api(issue(Map.of("name", name, "grants", VIEWER, "expiresIn", "1s")));

        await().atMost(Duration.ofMinutes(1))
                .until(() -> holder.send("GET", "/me", null).status() == 401);
    }

    @Test
    void newGrantsReplaceTheOldOnes() {
        Api holder = Shared.dredge().api(issue(Map.of("name", name, "grants", VIEWER)));
        holder.get("/me");

        admin.put("/grants", Map.of("subject", "token:" + name, "grants", List.of()));

        assertThat(holder.send("GET", "/jobs", null).code()).isEqualTo("forbidden");
    }

    @Test
    void aNameIsUsedOnce() {
        issue(Map.of("name", name, "grants", VIEWER));

        assertThat(admin.send("POST", "/tokens", Map.of("name", name, "grants", VIEWER))
                        .code())
                .isEqualTo("resource_in_use");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    POST | /tokens | {"grants": []}                                              | name
                    POST | /tokens | {"name": "a"}                                               | grants
                    POST | /tokens | {"name": "a", "grants": [], "expiresIn": "soon"}            | soon
                    POST | /tokens | {"name": "a", "grants": [{"role": "boss", "scope": "*"}]}   | privacy_officer
                    POST | /tokens | {"name": "a", "grants": [{"role": "viewer"}]}               | scope
                    PUT  | /grants | {"subject": "sales", "grants": []}                          | group:<name>
                    PUT  | /grants | {"subject": "token:nobody", "grants": []}                   | nobody
                    """)
    void badInputIsNamed(String method, String path, String body, String cause) {
        Api.Answer answer = admin.send(method, path, body);

        assertThat(answer.status()).isBetween(400, 404);
        assertThat(answer.detail()).contains(cause);
    }

    private String issue(Map<String, Object> request) {
        return admin.post("/tokens", request).get("token").asString();
    }
}
