package io.dredge.coordinator.view;

import io.dredge.coordinator.rest.Page;
import io.dredge.coordinator.rest.Reply;
import io.dredge.coordinator.rest.Router;
import io.dredge.coordinator.rest.Routes;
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
record ViewRoutes(Views views) implements Routes {
    @Override
    public void addTo(Router router) {
        router.plain(Endpoint.V1_LIST_VIEWS, call -> {
                    Page page = Page.of(call);
                    return page.identifiers(call.namespace(), views.list(call.namespace(), page));
                })
                .plain(Endpoint.V1_VIEW_EXISTS, Reply.after(call -> views.locationOf(call.identifier())))
                .plain(Endpoint.V1_LOAD_VIEW, call -> reply(views.load(call.identifier())))
                .once(Endpoint.V1_CREATE_VIEW, call -> {
                    CreateViewRequest request = call.body(CreateViewRequest.class);
                    return reply(views.create(call.caller(), TableIdentifier.of(call.namespace(), request.name()), request));
                })
                .once(Endpoint.V1_REGISTER_VIEW, call -> {
                    RegisterViewRequest request = call.body(RegisterViewRequest.class);
                    TableIdentifier name = TableIdentifier.of(call.namespace(), request.name());
                    return reply(views.register(call.caller(), name, request.metadataLocation()));
                })
                .once(Endpoint.V1_UPDATE_VIEW, call -> reply(views.update(call.caller(), call.identifier(), call.body(UpdateTableRequest.class))))
                .once(Endpoint.V1_RENAME_VIEW, Reply.after(call -> {
                    RenameTableRequest request = call.rename();
                    views.rename(request.source(), request.destination());
                }))
                .once(Endpoint.V1_DELETE_VIEW, Reply.after(call -> views.drop(call.identifier())));
    }

    private static Reply reply(ViewMetadata metadata) {
        return Reply.of(ImmutableLoadViewResponse.builder().metadata(metadata).metadataLocation(metadata.metadataFileLocation()).build());
    }
}
