package io.dredge.store.health;

import io.dredge.core.health.TableUsage;
import io.dredge.store.Sql;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** How a table is used, which changes without a commit. */
@Component
public record TableUsageStore(JdbcClient jdbc) {
    /** Counts a scan that had a filter on these columns. They are sorted, so that two counts cannot deadlock. */
    public void countScan(UUID table, SortedSet<String> columns) {
        jdbc.sql("""
                        insert into table_filter select ?, unnest(?::text[]), 1
                        on conflict (table_key, column_name) do update set scans = table_filter.scans + 1""").params(table, columns.toArray(String[]::new)).update();
    }

    /** @param undeclared the columns that look like identities and are not declared as such */
    public TableUsage of(UUID table, List<String> undeclared) {
        Map<String, Long> filters = jdbc.sql("select column_name, scans from table_filter where table_key = ?")
                .param(table)
                .query(Sql.map(String.class, Long.class));
        return jdbc.sql("""
                        select waiting_for_writers, conflicts - coalesce((
                            select s.conflicts from health_sample s
                            where s.table_key = a.table_key and period < now() - interval '1 day'
                            order by period desc, at desc limit 1), 0) as recent
                        from table_activity a where table_key = ?""")
                .param(table)
                .query((row, number) -> new TableUsage(
                        filters, row.getLong("recent"), row.getBoolean("waiting_for_writers"), undeclared))
                .single();
    }
}
