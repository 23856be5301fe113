package io.dredge.coordinator.view;

import io.dredge.coordinator.rest.CatalogAuditor;
import io.dredge.coordinator.rest.CatalogRequest;
import io.dredge.coordinator.rest.CatalogResponse;
import io.dredge.coordinator.rest.CatalogRouter;
import io.dredge.coordinator.rest.CatalogRoutes;
import io.dredge.coordinator.rest.ListingPage;
import io.dredge.store.catalog.ViewStore;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.RegisterViewRequest;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ImmutableLoadViewResponse;
import org.apache.iceberg.view.ViewMetadata;
import org.springframework.stereotype.Component;

@Component
record ViewRoutes(ViewService views, ViewStore store, CatalogAuditor audit) implements CatalogRoutes {
    @Override
    public void addTo(CatalogRouter router) {
        router.plain(Endpoint.V1_LIST_VIEWS, this::list)
                .plain(Endpoint.V1_VIEW_EXISTS, CatalogResponse.after(call -> store.locationOf(call.identifier())))
                .plain(Endpoint.V1_LOAD_VIEW, call -> reply(views.load(call.identifier())))
                .once(Endpoint.V1_CREATE_VIEW, this::create)
                .once(Endpoint.V1_REGISTER_VIEW, this::register)
                .once(Endpoint.V1_UPDATE_VIEW, this::update)
                .once(Endpoint.V1_RENAME_VIEW, CatalogResponse.after(this::rename))
                .once(Endpoint.V1_DELETE_VIEW, CatalogResponse.after(this::drop));
    }

    private CatalogResponse list(CatalogRequest call) {
        ListingPage page = ListingPage.of(call);
        return page.identifiers(call.namespace(), views.list(call.namespace(), page));
    }

    private CatalogResponse create(CatalogRequest call) {
        CreateViewRequest request = call.body(CreateViewRequest.class);
        TableIdentifier name = TableIdentifier.of(call.namespace(), request.name());
        ViewMetadata view = views.create(call.caller(), name, request);
        audit.record(call, "view.created", name);
        return reply(view);
    }

    private CatalogResponse register(CatalogRequest call) {
        RegisterViewRequest request = call.body(RegisterViewRequest.class);
        TableIdentifier name = TableIdentifier.of(call.namespace(), request.name());
        ViewMetadata view = views.register(call.caller(), name, request.metadataLocation());
        audit.record(call, "view.registered", name);
        return reply(view);
    }

    private CatalogResponse update(CatalogRequest call) {
        ViewMetadata view = views.update(call.caller(), call.identifier(), call.body(UpdateTableRequest.class));
        audit.record(call, "view.updated", call.identifier());
        return reply(view);
    }

    private void rename(CatalogRequest call) {
        RenameTableRequest request = call.rename();
        views.rename(request.source(), request.destination());
        audit.record(call, "view.renamed", request);
    }

    private void drop(CatalogRequest call) {
        views.drop(call.identifier());
        audit.record(call, "view.dropped", call.identifier());
    }

    private static CatalogResponse reply(ViewMetadata metadata) {
        return CatalogResponse.of(ImmutableLoadViewResponse.builder()
                .metadata(metadata)
                .metadataLocation(metadata.metadataFileLocation())
                .build());
    }
}
