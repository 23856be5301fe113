package io.dredge.api.console;

import io.dredge.core.access.Caller;
import io.dredge.store.table.TableVisibility;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Sums over the tables that a caller may view. */
@Component
record FleetTotals(JdbcClient jdbc) {
    public record Totals(long tables, long unwell, long dataBytes, long dataFiles, long reclaimableBytes) {}

    Totals seenBy(Caller caller) {
        return jdbc.sql("""
                        select count(*) as tables, count(*) filter (where score < 70 or error_code is not null) as unwell,
                            coalesce(sum(data_bytes), 0) as data_bytes, coalesce(sum(data_files), 0) as data_files,
                            coalesce(sum(reclaimable_bytes), 0) as reclaimable_bytes
                        from managed_table t left join table_health on table_key = t.key
                        where t.dropped_at is null and\s""" + TableVisibility.table("t.id"))
                .params(TableVisibility.to(caller))
                .query(Totals.class)
                .single();
    }
}
