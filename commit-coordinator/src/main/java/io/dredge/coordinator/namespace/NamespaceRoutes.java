package io.dredge.coordinator.namespace;

import static io.dredge.coordinator.rest.CatalogResponse.noContent;

import io.dredge.coordinator.rest.CatalogAuditor;
import io.dredge.coordinator.rest.CatalogRequest;
import io.dredge.coordinator.rest.CatalogResponse;
import io.dredge.coordinator.rest.CatalogRouter;
import io.dredge.coordinator.rest.CatalogRoutes;
import io.dredge.coordinator.rest.ListingPage;
import io.dredge.core.access.Permission;
import io.dredge.store.catalog.CatalogNames;
import io.dredge.store.catalog.NamespaceStore;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.UpdateNamespacePropertiesRequest;
import org.apache.iceberg.rest.responses.CreateNamespaceResponse;
import org.apache.iceberg.rest.responses.GetNamespaceResponse;
import org.apache.iceberg.rest.responses.ListNamespacesResponse;
import org.apache.iceberg.rest.responses.UpdateNamespacePropertiesResponse;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;

@Component
record NamespaceRoutes(NamespaceStore namespaces, CatalogAuditor audit) implements CatalogRoutes {
    @Override
    public void addTo(CatalogRouter router) {
        router.plain(Endpoint.V1_LIST_NAMESPACES, this::list)
                .plain(Endpoint.V1_NAMESPACE_EXISTS, noContent(call -> namespaces.require(call.namespace())))
                .plain(
                        Endpoint.V1_LOAD_NAMESPACE,
                        call -> CatalogResponse.of(GetNamespaceResponse.builder()
                                .withNamespace(call.namespace())
                                .setProperties(namespaces.require(call.namespace()))
                                .build()))
                .once(Endpoint.V1_CREATE_NAMESPACE, this::create)
                .once(Endpoint.V1_UPDATE_NAMESPACE, this::update)
                .once(Endpoint.V1_DELETE_NAMESPACE, noContent(this::drop));
    }

    private void drop(CatalogRequest call) {
        namespaces.drop(call.namespace());
        audit.record(call, "namespace.dropped", call.namespace());
    }

    private CatalogResponse list(CatalogRequest call) {
        Namespace parent = CatalogRequest.namespaceOf(call.parameter("parent").orElse(""));
        ListingPage page = ListingPage.of(call);
        List<String> found = namespaces.children(parent, page.after(), page.limit());
        List<Namespace> children =
                page.items(found, name -> Namespace.of(StringUtils.addStringToArray(parent.levels(), name)));
        return CatalogResponse.of(ListNamespacesResponse.builder()
                .addAll(children.stream()
                        .filter(child -> call.caller().sees(CatalogNames.scopeOf(child)))
                        .toList())
                .nextPageToken(page.nextToken(found))
                .build());
    }

    private CatalogResponse create(CatalogRequest call) {
        CreateNamespaceRequest request = call.body(CreateNamespaceRequest.class);
        call.require(Permission.WRITE, request.namespace());
        namespaces.create(request.namespace(), request.properties());
        audit.record(call, "namespace.created", request.namespace());
        return CatalogResponse.of(CreateNamespaceResponse.builder()
                .withNamespace(request.namespace())
                .setProperties(request.properties())
                .build());
    }

    private CatalogResponse update(CatalogRequest call) {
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
        return CatalogResponse.of(response.build());
    }
}
