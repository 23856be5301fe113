package io.dredge.store.attached;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.attached.CatalogSettings;
import io.dredge.store.Secrets;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads the list of attached catalogs, which the API keeps. */
@Component
public record AttachedCatalogStore(JdbcClient jdbc, Secrets secrets) {

    public List<AttachedCatalog> all() {
        return where("true order by name");
    }

    public Optional<AttachedCatalog> find(UUID key) {
        return where("key = ?", key).stream().findFirst();
    }

    public AttachedCatalog require(String name) {
        return where("name = ?", name).stream()
                .findFirst()
                .orElseThrow(() ->
                        new DredgeException(ErrorCode.CATALOG_NOT_FOUND, "No catalog '" + name + "' is attached"));
    }

    private List<AttachedCatalog> where(String condition, Object... values) {
        return jdbc.sql("select * from attached_catalog where " + condition)
                .params(values)
                .query((row, number) -> new AttachedCatalog(
                        row.getObject("key", UUID.class),
                        row.getString("name"),
                        row.getLong("revision"),
                        secrets.openJson(row.getBytes("settings"), CatalogSettings.class),
                        row.getObject("attached_at", OffsetDateTime.class).toInstant()))
                .list();
    }
}
