package io.dredge.coordinator.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.coordinator.rest.CatalogRequest;
import io.dredge.coordinator.rest.CatalogResponse;
import io.dredge.coordinator.rest.CatalogRouter;
import io.dredge.coordinator.rest.CatalogRoutes;
import io.dredge.service.security.RouteRule;
import io.dredge.service.security.TokenAuthenticator;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.rest.Endpoint;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;

/** OAuth client credentials. The secret is any token that Dredge accepts, and it is handed back as the access token. */
@Component
record TokenRoutes(TokenAuthenticator tokens) implements CatalogRoutes {
    private static final String PATH = "/v1/oauth/tokens";
    private static final String BASIC = "Basic ";

    @Bean
    static RouteRule tokenRoute() {
        return RouteRule.open(CatalogRouter.ROOT + PATH);
    }

    @Override
    public void addTo(CatalogRouter router) {
        Endpoint endpoint = Endpoint.create("POST", PATH);
        router.allowing(endpoint, call -> {}).plain(endpoint, this::issue);
    }

    private CatalogResponse issue(CatalogRequest call) {
        return switch (call.parameter("grant_type").orElse("")) {
            case "client_credentials" -> grant(call.parameter("client_secret").or(() -> basicSecret(call)));
            case "urn:ietf:params:oauth:grant-type:token-exchange" -> grant(call.parameter("subject_token"));
            default -> error(400, "unsupported_grant_type", "Send grant_type=client_credentials");
        };
    }

    private CatalogResponse grant(Optional<String> secret) {
        return secret.filter(token -> tokens.authenticate(token).isPresent())
                .map(token -> CatalogResponse.of(Map.of(
                                "access_token", token,
                                "token_type", "bearer",
                                "issued_token_type", "urn:ietf:params:oauth:token-type:access_token"))
                        .withHeader(HttpHeaders.CACHE_CONTROL, "no-store"))
                .orElseGet(() -> error(401, "invalid_client", "The client secret is not a valid token"));
    }

    private static Optional<String> basicSecret(CatalogRequest call) {
        return call.header(HttpHeaders.AUTHORIZATION)
                .filter(header -> header.startsWith(BASIC))
                .map(header -> new String(Base64.getDecoder().decode(header.substring(BASIC.length())), UTF_8))
                .map(pair -> pair.substring(pair.indexOf(':') + 1));
    }

    private static CatalogResponse error(int status, String error, String description) {
        return CatalogResponse.of(status, Map.of("error", error, "error_description", description));
    }
}
