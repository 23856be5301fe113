package io.dredge.platform.erasure;

import io.dredge.platform.security.Secrets;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** While a table has a hold, no erasure takes anything from it. */
@Component
public class LegalHolds {
    private final JdbcClient jdbc;
    private final Secrets secrets;

    public record Hold(UUID id, String reason, String placedBy, Instant placedAt) {}

    LegalHolds(JdbcClient jdbc, Secrets secrets) {
        this.jdbc = jdbc;
        this.secrets = secrets;
    }

    public List<Hold> on(UUID table) {
        return jdbc.sql(
                        "select id, reason, placed_by, placed_at from legal_hold where table_key = ? order by placed_at")
                .param(table)
                .query((row, number) -> new Hold(
                        row.getObject(1, UUID.class),
                        secrets.openJson(row.getBytes(2), String.class),
                        row.getString(3),
                        row.getTimestamp(4).toInstant()))
                .list();
    }

    public void place(UUID table, Hold hold) {
        jdbc.sql("insert into legal_hold values (?, ?, ?, ?, ?)")
                .params(hold.id(), table, secrets.sealJson(hold.reason()), hold.placedBy())
                .param(Timestamp.from(hold.placedAt()))
                .update();
    }

    /** The table may have been dropped since. */
    public boolean release(String table, UUID hold) {
        return jdbc.sql(
                                "delete from legal_hold where table_key in (select key from managed_table where id = ?) and id = ?")
                        .params(table, hold)
                        .update()
                > 0;
    }
}
