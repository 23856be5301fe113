package io.dredge.api.health;

import io.dredge.api.Page;
import io.dredge.core.table.TableRef;
import java.time.Instant;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** A table's past scores. */
@Component
public class HealthHistory {
    private final JdbcClient jdbc;

    /** @param commits since the table was created, as {@code conflicts} */
    public record Sample(
            Instant at,
            int score,
            long dataFiles,
            long dataBytes,
            long smallFiles,
            long deleteFiles,
            long snapshots,
            long manifests,
            long reclaimableBytes,
            long commits,
            long conflicts) {}

    HealthHistory(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** Newest first. */
    public Page<Sample> of(TableRef table, Page.Request page) {
        return page.of(jdbc.sql(
                        "select * from health_sample where table_key = ? order by period desc, at desc limit ? offset ?")
                .params(table.key(), page.limit(), page.offset())
                .query(Sample.class)
                .list());
    }
}
