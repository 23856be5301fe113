package io.dredge.coordinator.view;

import io.dredge.coordinator.rest.Audit;
import io.dredge.coordinator.rest.Call;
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
record ViewRoutes(Views views, Audit audit) implements Routes {
    @Override
    public void addTo(Router router) {
        router.plain(Endpoint.V1_LIST_VIEWS, this::list)
                .plain(Endpoint.V1_VIEW_EXISTS, Reply.after(call -> views.locationOf(call.identifier())))
                .plain(Endpoint.V1_LOAD_VIEW, call -> reply(views.load(call.identifier())))
                .once(Endpoint.V1_CREATE_VIEW, this::create)
                .once(Endpoint.V1_REGISTER_VIEW, this::register)
                .once(Endpoint.V1_UPDATE_VIEW, this::update)
                .once(Endpoint.V1_RENAME_VIEW, Reply.after(this::rename))
                .once(Endpoint.V1_DELETE_VIEW, Reply.after(this::drop));
    }

    private Reply list(Call call) {
        Page page = Page.of(call);
        return page.identifiers(call.namespace(), views.list(call.namespace(), page));
    }

    private Reply create(Call call) {
        CreateViewRequest request = call.body(CreateViewRequest.class);
        TableIdentifier name = TableIdentifier.of(call.namespace(), request.name());
        ViewMetadata view = views.create(call.caller(), name, request);
        audit.record(call, "view.created", name);
        return reply(view);
    }

    private Reply register(Call call) {
        RegisterViewRequest request = call.body(RegisterViewRequest.class);
        TableIdentifier name = TableIdentifier.of(call.namespace(), request.name());
        ViewMetadata view = views.register(call.caller(), name, request.metadataLocation());
        audit.record(call, "view.registered", name);
        return reply(view);
    }

    private Reply update(Call call) {
        ViewMetadata view = views.update(call.caller(), call.identifier(), call.body(UpdateTableRequest.class));
        audit.record(call, "view.updated", call.identifier());
        return reply(view);
    }

    private void rename(Call call) {
        RenameTableRequest request = call.rename();
        views.rename(request.source(), request.destination());
        audit.record(call, "view.renamed", request);
    }

    private void drop(Call call) {
        views.drop(call.identifier());
        audit.record(call, "view.dropped", call.identifier());
    }

    private static Reply reply(ViewMetadata metadata) {
        return Reply.of(ImmutableLoadViewResponse.builder()
                .metadata(metadata)
                .metadataLocation(metadata.metadataFileLocation())
                .build());
    }
}
