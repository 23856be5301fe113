package io.dredge.store.catalog;

import io.dredge.store.Sql;
import java.util.List;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.view.ViewMetadata;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The views' names, folders and current metadata files. */
@Component
public record ViewStore(JdbcClient jdbc) {
    public String locationOf(TableIdentifier name) {
        return jdbc.sql("select metadata_location from catalog_view where namespace = ? and name = ?")
                .params(CatalogNames.levels(name.namespace()), name.name())
                .query(String.class)
                .optional()
                .orElseThrow(() -> new NoSuchViewException("View does not exist: %s", name));
    }

    public List<String> names(Namespace namespace, String after, long limit) {
        return jdbc.sql("select name from catalog_view where namespace = ? and name > ? order by name limit ?")
                .params(CatalogNames.levels(namespace), after, limit)
                .query(Sql::text)
                .list();
    }

    public void add(TableIdentifier name, ViewMetadata view) {
        change(
                "insert into catalog_view (folder, metadata_location, namespace, name) values (?, ?, ?, ?)",
                name,
                CatalogFolders.of(view.location()),
                view.metadataFileLocation());
    }

    public void replace(TableIdentifier name, ViewMetadata view) {
        change(
                "update catalog_view set folder = ?, metadata_location = ? where namespace = ? and name = ?",
                name,
                CatalogFolders.of(view.location()),
                view.metadataFileLocation());
    }

    public void rename(TableIdentifier from, TableIdentifier to) {
        change(
                "update catalog_view set namespace = ?, name = ? where namespace = ? and name = ?",
                from,
                CatalogNames.levels(to.namespace()),
                to.name());
    }

    public void remove(TableIdentifier name) {
        change("delete from catalog_view where namespace = ? and name = ?", name);
    }

    /** The view's namespace and name are the statement's last parameters. */
    private void change(String sql, TableIdentifier name, Object... values) {
        jdbc.sql(sql)
                .params(values)
                .params(CatalogNames.levels(name.namespace()), name.name())
                .update();
    }
}
