package io.dredge.store.commit;

import java.sql.Timestamp;
import java.time.Instant;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The newest version that the coordinator has committed to each Delta table. */
@Component
public record DeltaHeadStore(JdbcClient jdbc) {
    /** It is -1 if there is none. */
    public long version(UUID table) {
        return jdbc.sql("select version from delta_head where table_key = ?")
                .param(table)
                .query(Long.class)
                .optional()
                .orElse(-1L);
    }

    public boolean wasWrittenBefore(UUID table, Instant time) {
        return jdbc.sql("select exists (select from delta_head where table_key = ? and written_at < ?)")
                .params(table, Timestamp.from(time))
                .query(Boolean.class)
                .single();
    }

    public void set(UUID table, long version) {
        jdbc.sql("""
                insert into delta_head values (?, ?, now())
                on conflict (table_key) do update set version = excluded.version, written_at = excluded.written_at""").params(table, version).update();
    }
}
