package io.dredge.coordinator.rest;

import io.dredge.store.audit.AuditTrail;
import io.dredge.store.catalog.CatalogNames;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.springframework.stereotype.Component;

/** Enters the catalog's changes in the audit trail, last in their transactions. Commits have a log of their own. */
@Component
public record CatalogAuditor(AuditTrail trail) {
    public void record(CatalogRequest call, String action, Namespace namespace) {
        trail.record(call.caller().name(), action, CatalogNames.scopeOf(namespace), Map.of());
    }

    public void record(CatalogRequest call, String action, TableIdentifier name) {
        record(call, action, name, Map.of());
    }

    public void record(CatalogRequest call, String action, RenameTableRequest rename) {
        record(call, action, rename.source(), Map.of("to", CatalogNames.idOf(rename.destination())));
    }

    public void record(CatalogRequest call, String action, TableIdentifier name, Map<String, ?> detail) {
        trail.record(call.caller().name(), action, CatalogNames.idOf(name), detail);
    }
}
