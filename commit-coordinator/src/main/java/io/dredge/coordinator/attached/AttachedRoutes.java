package io.dredge.coordinator.attached;

import io.dredge.coordinator.rest.CatalogResponse;
import io.dredge.coordinator.rest.CatalogRouter;
import io.dredge.coordinator.rest.CatalogRoutes;
import io.dredge.iceberg.catalog.CoordinatorProtocol;
import io.dredge.service.attached.Move;
import org.apache.iceberg.rest.Endpoint;
import org.springframework.stereotype.Component;

/** What the other services ask of the coordinator about an attached table. */
@Component
record AttachedRoutes(CatalogSynchronizer discovery, AttachedTableMover mover) implements CatalogRoutes {
    private static final String BY_KEY = CoordinatorProtocol.TABLES + "/{key}";

    @Override
    public void addTo(CatalogRouter router) {
        router.plain(
                        Endpoint.create("POST", BY_KEY + "/observe"),
                        CatalogResponse.after(call -> discovery.observe(call.caller(), call.uuid("key"), call.fence())))
                .plain(
                        Endpoint.create("POST", BY_KEY + "/move"),
                        CatalogResponse.after(
                                call -> mover.move(call.caller(), call.uuid("key"), call.body(Move.class))));
    }
}
