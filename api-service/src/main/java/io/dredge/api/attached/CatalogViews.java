package io.dredge.api.attached;

import io.dredge.core.access.Caller;
import io.dredge.core.access.Grant;
import io.dredge.core.access.Permission;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.attached.CatalogSettings;
import io.dredge.iceberg.attached.CatalogType;
import io.dredge.store.Secrets;
import io.dredge.store.attached.AttachedCatalog;
import io.dredge.store.attached.DiscoveryReport;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Shows a catalog's state. Its settings and the causes of failures are for admins, and its secrets for nobody. */
@Component
record CatalogViews(JdbcClient jdbc, Secrets secrets) {
    private static final DiscoveryReport NONE = new DiscoveryReport(null, 0, Map.of());

    enum Status {
        /** It has not been looked at since it was attached, changed or asked to refresh. */
        DISCOVERING,
        OK,
        UNREACHABLE,
        UNAUTHORIZED
    }

    record CatalogView(
            String name,
            CatalogType type,
            Status status,
            long tables,
            int skippedCount,
            @Nullable Instant checkedAt,
            Instant attachedAt,
            @Nullable String error,
            Map<String, String> skipped,
            @Nullable CatalogSettings settings) {}

    CatalogView of(AttachedCatalog catalog, Caller caller) {
        boolean admin = caller.may(Permission.ADMINISTER, Grant.EVERYWHERE);
        return jdbc.sql("""
                        select d.*, (select count(*) from attached_table where catalog_key = :key) as tables
                        from (select) one left join catalog_discovery d on d.catalog_key = :key""")
                .param("key", catalog.key())
                .query((row, number) -> {
                    byte[] sealed = row.getBytes("report");
                    DiscoveryReport report = sealed == null ? NONE : secrets.openJson(sealed, DiscoveryReport.class);
                    OffsetDateTime checked = row.getObject("checked_at", OffsetDateTime.class);
                    boolean current = row.getLong("revision") >= catalog.revision();
                    return new CatalogView(
                            catalog.name(),
                            catalog.settings().type(),
                            current ? status(row.getString("error_code")) : Status.DISCOVERING,
                            row.getLong("tables"),
                            report.skippedCount(),
                            checked == null ? null : checked.toInstant(),
                            catalog.attachedAt(),
                            admin && current ? report.error() : null,
                            admin ? report.skipped() : Map.of(),
                            admin ? catalog.settings().withoutSecrets() : null);
                })
                .single();
    }

    private static Status status(@Nullable String errorCode) {
        if (errorCode == null) {
            return Status.OK;
        }
        return errorCode.equals(ErrorCode.CATALOG_REFUSED.name()) ? Status.UNAUTHORIZED : Status.UNREACHABLE;
    }
}
