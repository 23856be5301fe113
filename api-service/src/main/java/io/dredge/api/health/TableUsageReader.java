package io.dredge.api.health;

import io.dredge.core.erasure.IdentityHints;
import io.dredge.core.health.TableUsage;
import io.dredge.core.scheduling.HealthMeasurement;
import io.dredge.core.table.TableRef;
import io.dredge.store.erasure.DeclarationStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads how a table is used, which changes without a commit. */
@Component
class TableUsageReader {
    private final JdbcClient jdbc;
    private final DeclarationStore declarations;

    TableUsageReader(JdbcClient jdbc, DeclarationStore declarations) {
        this.jdbc = jdbc;
        this.declarations = declarations;
    }

    TableUsage of(TableRef table, HealthMeasurement measurement) {
        Map<String, Long> filters = new HashMap<>();
        jdbc.sql("select column_name, scans from table_filter where table_key = ?")
                .param(table.key())
                .query(row -> {
                    filters.put(row.getString(1), row.getLong(2));
                });
        List<String> undeclared = IdentityHints.undeclared(measurement.identityLike(), declarations.of(table.key()));
        return jdbc.sql("""
                        select waiting_for_writers, conflicts - coalesce((
                            select s.conflicts from health_sample s
                            where s.table_key = a.table_key and period < now() - interval '1 day'
                            order by period desc, at desc limit 1), 0) as recent
                        from table_activity a where table_key = ?""")
                .param(table.key())
                .query((row, number) -> new TableUsage(
                        filters, row.getLong("recent"), row.getBoolean("waiting_for_writers"), undeclared))
                .single();
    }
}
