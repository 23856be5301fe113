package io.dredge.coordinator.attached;

import io.dredge.coordinator.rest.Reply;
import io.dredge.coordinator.rest.Router;
import io.dredge.coordinator.rest.Routes;
import io.dredge.iceberg.catalog.CoordinatorProtocol;
import io.dredge.platform.attached.Move;
import org.apache.iceberg.rest.Endpoint;
import org.springframework.stereotype.Component;

/** What the other services ask of the coordinator about an attached table. */
@Component
record AttachedRoutes(Discovery discovery, Mover mover) implements Routes {
    private static final String BY_KEY = CoordinatorProtocol.TABLES + "/{key}";

    @Override
    public void addTo(Router router) {
        router.plain(
                        Endpoint.create("POST", BY_KEY + "/observe"),
                        Reply.after(call -> discovery.observe(call.caller(), call.uuid("key"), call.fence())))
                .plain(
                        Endpoint.create("POST", BY_KEY + "/move"),
                        Reply.after(call -> mover.move(call.caller(), call.uuid("key"), call.body(Move.class))));
    }
}
