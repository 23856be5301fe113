package io.dredge.service.cleanup;

import io.dredge.core.commit.JobFence;
import io.dredge.iceberg.catalog.TableBackends;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Optional;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The dropped tables that can no longer be restored. */
@Component
public class DroppedTables {
    private final JdbcClient jdbc;
    private final TableBackends backends;

    /** @param purge whoever dropped the table asked for its files to go too */
    public record Drop(Instant at, boolean purge) {}

    DroppedTables(JdbcClient jdbc, TableBackends backends) {
        this.jdbc = jdbc;
        this.backends = backends;
    }

    public Optional<Drop> finalDrop(UUID table) {
        return jdbc.sql("select dropped_at, purge_requested from managed_table"
                        + " where key = ? and dropped_at is not null and kept_until < now()")
                .param(table)
                .query((row, number) ->
                        new Drop(row.getObject(1, OffsetDateTime.class).toInstant(), row.getBoolean(2)))
                .optional();
    }

    public void forget(UUID table, JobFence fence) {
        backends.forget(table, fence);
    }
}
