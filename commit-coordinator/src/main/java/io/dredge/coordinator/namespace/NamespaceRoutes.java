package io.dredge.coordinator.namespace;

import io.dredge.coordinator.rest.Audit;
import io.dredge.coordinator.rest.Call;
import io.dredge.coordinator.rest.Page;
import io.dredge.coordinator.rest.Reply;
import io.dredge.coordinator.rest.Router;
import io.dredge.coordinator.rest.Routes;
import io.dredge.core.access.Permission;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.UpdateNamespacePropertiesRequest;
import org.apache.iceberg.rest.responses.CreateNamespaceResponse;
import org.apache.iceberg.rest.responses.GetNamespaceResponse;
import org.apache.iceberg.rest.responses.ListNamespacesResponse;
import org.apache.iceberg.rest.responses.UpdateNamespacePropertiesResponse;
import org.springframework.stereotype.Component;

@Component
record NamespaceRoutes(Namespaces namespaces, Audit audit) implements Routes {
    @Override
    public void addTo(Router router) {
        router.plain(Endpoint.V1_LIST_NAMESPACES, this::list)
                .plain(Endpoint.V1_NAMESPACE_EXISTS, Reply.after(call -> namespaces.require(call.namespace())))
                .plain(
                        Endpoint.V1_LOAD_NAMESPACE,
                        call -> Reply.of(GetNamespaceResponse.builder()
                                .withNamespace(call.namespace())
                                .setProperties(namespaces.require(call.namespace()))
                                .build()))
                .once(Endpoint.V1_CREATE_NAMESPACE, this::create)
                .once(Endpoint.V1_UPDATE_NAMESPACE, this::update)
                .once(Endpoint.V1_DELETE_NAMESPACE, Reply.after(this::drop));
    }

    private void drop(Call call) {
        namespaces.drop(call.namespace());
        audit.record(call, "namespace.dropped", call.namespace());
    }

    private Reply list(Call call) {
        Namespace parent = Call.namespaceOf(call.parameter("parent").orElse(""));
        Page page = Page.of(call);
        List<String> found = namespaces.children(parent, page);
        return Reply.of(ListNamespacesResponse.builder()
                .addAll(page
                        .items(
                                found,
                                name -> Namespace.of(Stream.concat(Arrays.stream(parent.levels()), Stream.of(name))
                                        .toArray(String[]::new)))
                        .stream()
                        .filter(child -> call.caller().sees(Names.scopeOf(child)))
                        .toList())
                .nextPageToken(page.nextToken(found))
                .build());
    }

    private Reply create(Call call) {
        CreateNamespaceRequest request = call.body(CreateNamespaceRequest.class);
        call.require(Permission.WRITE, request.namespace());
        namespaces.create(request.namespace(), request.properties());
        audit.record(call, "namespace.created", request.namespace());
        return Reply.of(CreateNamespaceResponse.builder()
                .withNamespace(request.namespace())
                .setProperties(request.properties())
                .build());
    }

    private Reply update(Call call) {
        UpdateNamespacePropertiesRequest request = call.body(UpdateNamespacePropertiesRequest.class);
        Map<String, String> before = namespaces.update(call.namespace(), request.updates(), request.removals());
        audit.record(call, "namespace.updated", call.namespace());
        var response = UpdateNamespacePropertiesResponse.builder()
                .addUpdated(request.updates().keySet());
        for (String key : request.removals()) {
            if (before.containsKey(key)) {
                response.addRemoved(key);
            } else {
                response.addMissing(key);
            }
        }
        return Reply.of(response.build());
    }
}
