package io.dredge.service.attached;

import io.dredge.core.commit.JobFence;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.TableRef;
import io.dredge.iceberg.attached.AttachedTableBackend;
import io.dredge.iceberg.attached.ExternalCatalog;
import io.dredge.storage.Storage;
import io.dredge.store.Secrets;
import io.dredge.store.attached.DiscoveryReport;
import io.dredge.tables.CoordinatorApi;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Opens the tables of attached catalogs. While a catalog is known to be failing, it is not asked. */
@Component
public record AttachedTables(
        JdbcClient jdbc, CatalogClients clients, Secrets secrets, Storage storage, CoordinatorApi coordinator) {

    public AttachedTableBackend open(TableRef ref, @Nullable JobFence fence) {
        return new AttachedTableBackend(new Link(this, ref, fence), storage);
    }

    /** The name in its own catalog, from a row of {@code managed_table}. */
    public static TableIdentifier nameIn(ResultSet row) throws SQLException {
        return TableIdentifier.of(
                Namespace.of((String[]) row.getArray("namespace").getArray()), row.getString("name"));
    }

    private AttachedTableBackend.Entry entry(TableRef ref) {
        // The client is fetched afterwards, so that no thread waits for a second connection while it holds one.
        return jdbc.sql("""
                        select t.namespace, t.name, a.identity, a.moving_to, c.key, c.revision, d.error_code, d.report
                        from attached_table a
                        join managed_table t on t.key = a.table_key
                        join attached_catalog c on c.key = a.catalog_key
                        left join catalog_discovery d on d.catalog_key = c.key and d.revision = c.revision
                        where a.table_key = ?""")
                .param(ref.key())
                .<Supplier<AttachedTableBackend.Entry>>query((row, number) -> {
                    requireReachable(ref, row);
                    UUID key = row.getObject("key", UUID.class);
                    long revision = row.getLong("revision");
                    TableIdentifier name = nameIn(row);
                    String identity = row.getString("identity");
                    return () -> {
                        ExternalCatalog catalog = clients.of(key, revision);
                        return new AttachedTableBackend.Entry(catalog, name, identity);
                    };
                })
                .optional()
                .orElseThrow(() -> new DredgeException(
                        ErrorCode.TABLE_NOT_FOUND, ref.id() + " was dropped or moved, or its catalog was detached"))
                .get();
    }

    private void requireReachable(TableRef ref, ResultSet row) throws SQLException {
        if (row.getString("moving_to") != null) {
            throw new DredgeException(ErrorCode.UNAVAILABLE, ref.id() + " is being moved");
        }
        String code = row.getString("error_code");
        if (code != null) {
            DiscoveryReport report = secrets.openJson(row.getBytes("report"), DiscoveryReport.class);
            throw new DredgeException(ErrorCode.valueOf(code), Objects.toString(report.error()));
        }
    }

    private record Link(
            AttachedTables tables, TableRef ref, @Nullable JobFence fence) implements AttachedTableBackend.Link {
        @Override
        public AttachedTableBackend.Entry entry() {
            return tables.entry(ref);
        }

        @Override
        public void checkFence() {
            if (fence != null
                    && tables.jdbc()
                            .sql("select 1 from job where id = ? and attempt = ? and status = 'RUNNING'")
                            .params(fence.job(), fence.attempt())
                            .query()
                            .listOfRows()
                            .isEmpty()) {
                throw new DredgeException(
                        ErrorCode.FENCED, "This attempt at job " + fence.job() + " is no longer the running one");
            }
        }

        @Override
        public void committed() {
            try {
                tables.coordinator().call("POST", "/" + ref.key() + "/observe", fence, "");
            } catch (DredgeException ignored) {
                // The next poll sees the commit.
            }
        }
    }
}
