package io.dredge.coordinator.rest;

import io.dredge.core.access.Grant;
import io.dredge.core.access.Permission;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.catalog.CoordinatorProtocol;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.rest.Endpoint;
import org.springframework.http.HttpMethod;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** Collects the catalog's routes, and so knows which of Iceberg's endpoints to advertise. */
public final class CatalogRouter {
    public static final String ROOT = "/catalog";
    private static final String PREFIX = "/{prefix}";
    /** Every wait has its own, shorter limit. */
    private static final Duration NEVER_REACHED = Duration.ofMinutes(10);

    private final RouterFunctions.Builder routes = RouterFunctions.route();
    private final List<Endpoint> advertised = new ArrayList<>();
    private final Map<Endpoint, Consumer<CatalogRequest>> rules = new HashMap<>();
    private final IdempotencyHandler idempotency;

    CatalogRouter(IdempotencyHandler idempotency) {
        this.idempotency = idempotency;
    }

    /** An internal route to the table that the path variable {@code key} names. */
    public static Endpoint byKey(String method, String below) {
        return Endpoint.create(method, CoordinatorProtocol.TABLES + "/{key}" + below);
    }

    /** Replaces the {@linkplain #usualRule usual rule} of access for a route that is added afterwards. */
    public CatalogRouter allowing(Endpoint endpoint, Consumer<CatalogRequest> rule) {
        rules.put(endpoint, rule);
        return this;
    }

    /** A route that can be repeated as it is. */
    public CatalogRouter plain(Endpoint endpoint, Function<CatalogRequest, CatalogResponse> handler) {
        return waiting(endpoint, handler.andThen(CompletableFuture::completedFuture));
    }

    /** A route that runs in one transaction, and once for each idempotency key. */
    public CatalogRouter once(Endpoint endpoint, Function<CatalogRequest, CatalogResponse> handler) {
        return plain(endpoint, call -> idempotency.once(call, handler));
    }

    /** A route whose answer can come later, with no thread waiting for it. */
    public CatalogRouter waiting(
            Endpoint endpoint, Function<CatalogRequest, CompletableFuture<CatalogResponse>> handler) {
        if (endpoint.path().contains(PREFIX)) {
            advertised.add(endpoint);
        }
        Consumer<CatalogRequest> rule = rules.getOrDefault(endpoint, usualRule(endpoint));
        routes.route(
                RequestPredicates.method(HttpMethod.valueOf(endpoint.httpMethod()))
                        .and(RequestPredicates.path(ROOT + endpoint.path().replace(PREFIX, ""))),
                request -> serve(rule, handler, new CatalogRequest(request)));
        return this;
    }

    List<Endpoint> advertised() {
        return advertised;
    }

    RouterFunction<ServerResponse> build() {
        routes.route(
                RequestPredicates.path(ROOT + "/v1/**"),
                request -> respond(RestErrors.reply(
                        new CatalogRequest(request),
                        new DredgeException(
                                ErrorCode.NOT_FOUND,
                                "The catalog has no such route. GET /v1/config lists its endpoints"))));
        return routes.build();
    }

    /** Where Iceberg's path names no namespace, the handler checks those that the body names. */
    private static Consumer<CatalogRequest> usualRule(Endpoint endpoint) {
        if (!endpoint.path().startsWith("/v1/")) {
            return call -> call.caller().require(Permission.ADMINISTER, Grant.EVERYWHERE);
        }
        Permission needed = Set.of("GET", "HEAD").contains(endpoint.httpMethod()) ? Permission.VIEW : Permission.WRITE;
        return endpoint.path().contains("{namespace}")
                ? call -> call.require(needed, call.namespace())
                : call -> call.caller().requireSomewhere(needed);
    }

    private static ServerResponse serve(
            Consumer<CatalogRequest> rule,
            Function<CatalogRequest, CompletableFuture<CatalogResponse>> handler,
            CatalogRequest call) {
        CompletableFuture<ServerResponse> response = CompletableFuture.completedFuture(call)
                .thenAccept(rule)
                .thenCompose(allowed -> handler.apply(call))
                .exceptionally(failure -> RestErrors.reply(call, failure))
                .thenApply(CatalogRouter::respond);
        return response.isDone() ? response.join() : ServerResponse.async(response, NEVER_REACHED);
    }

    private static ServerResponse respond(CatalogResponse reply) {
        return ServerResponse.status(reply.status()).build((request, response) -> {
            reply.writeTo(response);
            return null;
        });
    }
}
