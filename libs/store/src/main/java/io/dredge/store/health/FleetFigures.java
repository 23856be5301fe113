package io.dredge.store.health;

import io.dredge.core.access.Caller;
import io.dredge.store.Sql;
import io.dredge.store.table.TableVisibility;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Sums over many tables' health, for the console and the metrics. */
@Component
public record FleetFigures(JdbcClient jdbc) {
    /** The figures that are stored for each table, in this order, and summed over all. */
    public static final List<String> SUMMED = List.of(
            "data_files", "data_bytes", "small_files", "delete_files", "snapshots", "manifests", "reclaimable_bytes");

    private static final String TABLES = """
            (select t.key, t.id, t.commit_count as commits, t.conflict_count as conflicts, h.*
                from managed_table t left join table_health h on h.table_key = t.key where t.dropped_at is null) tables""";

    public record Totals(long tables, long unwell, long dataBytes, long dataFiles, long reclaimableBytes) {}

    /** Over the tables that the caller may view. */
    public Totals seenBy(Caller caller) {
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

    /** The number of tables in each condition, the mean score and the sums, by name. */
    public Map<String, @Nullable Object> totals() {
        return jdbc.sql("""
                        select count(*) filter (where error_code is null and score >= 80) as good,
                            count(*) filter (where error_code is null and score between 50 and 79) as fair,
                            count(*) filter (where error_code is null and score < 50) as poor,
                            count(error_code) as unreadable, count(*) filter (where table_key is null) as unmeasured,
                            coalesce(avg(score), 100) as score,
                        """
                        + SUMMED.stream().map("sum(%1$s) as %1$s"::formatted).collect(Collectors.joining(", "))
                        + " from " + TABLES)
                .query()
                .singleRow();
    }

    /** The number of tables with each finding. */
    public Map<String, Long> findings() {
        return jdbc.sql("select unnest(findings), count(*) from " + TABLES + " group by 1")
                .query(Sql.map(String.class, Long.class));
    }

    /** The figures of the worst tables and of the named ones, each by name. */
    public List<Map<String, @Nullable Object>> ofTables(int worst, UUID[] named) {
        return jdbc.sql("(select * from " + TABLES
                        + " where score is not null order by score, data_bytes desc, key limit ?)"
                        + " union all select * from " + TABLES + " where score is not null and key = any (?)")
                .params(worst, named)
                .query()
                .listOfRows();
    }
}
