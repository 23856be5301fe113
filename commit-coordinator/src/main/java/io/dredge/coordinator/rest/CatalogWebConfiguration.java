package io.dredge.coordinator.rest;

import io.dredge.coordinator.CoordinatorProperties;
import io.dredge.core.units.DataSize;
import io.dredge.iceberg.catalog.CoordinatorProtocol;
import io.dredge.service.security.RouteRule;
import java.util.List;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.ServerResponse;

@Configuration(proxyBeanMethods = false)
class CatalogWebConfiguration {
    @Bean
    RouterFunction<ServerResponse> catalogRoutes(
            List<CatalogRoutes> features, IdempotencyHandler idempotency, CoordinatorProperties settings) {
        CatalogRouter router = new CatalogRouter(idempotency);
        features.forEach(feature -> feature.addTo(router));
        // Threads that share a client would fill its 100 connections with waits, and leave none for the one in turn.
        String connections = Integer.toString(settings.waitingPerToken());
        CatalogResponse config = CatalogResponse.of(ConfigResponse.builder()
                .withDefault("rest.client.max-connections", connections)
                .withDefault("rest.client.connections-per-route", connections)
                .withEndpoints(router.advertised())
                .withIdempotencyKeyLifetime(IdempotencyHandler.KEY_LIFETIME.toString())
                .build());
        return router.plain(Endpoint.create("GET", "/v1/config"), call -> config)
                .build();
    }

    /** Names of namespaces and tables can hold either slash. */
    @Bean
    TomcatConnectorCustomizer slashesInNames() {
        return connector -> {
            connector.setEncodedSolidusHandling("passthrough");
            connector.setEncodedReverseSolidusHandling("passthrough");
        };
    }

    @Bean
    RouteRule catalogBodies() {
        return RouteRule.largeBodies(CatalogRouter.ROOT, DataSize.megabytes(64));
    }

    /** A swap carries a table's whole metadata, and every file that it retires. */
    @Bean
    RouteRule internalBodies() {
        return RouteRule.largeBodies(CatalogRouter.ROOT + CoordinatorProtocol.TABLES, DataSize.megabytes(512));
    }
}
