package io.dredge.store.job;

import io.dredge.store.Sql;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** This process and the other live workers. */
@Component
public class WorkerRegistry {
    private final UUID self = UUID.randomUUID();
    private final JdbcClient jdbc;

    WorkerRegistry(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    public UUID self() {
        return self;
    }

    public void heartbeat(Duration lease) {
        jdbc.sql("""
                        insert into worker values (?, now() + make_interval(secs => ?))
                        on conflict (id) do update set alive_until = excluded.alive_until""").params(self, lease.toMillis() / 1000.0).update();
    }

    public void leave() {
        jdbc.sql("delete from worker where id = ?").param(self).update();
    }

    public void purge() {
        jdbc.sql("delete from worker where alive_until < now() - interval '1 day'")
                .update();
    }

    public List<UUID> others() {
        return jdbc.sql("select id from worker where id <> ? and alive_until > now()")
                .param(self)
                .query(Sql::key)
                .list();
    }
}
