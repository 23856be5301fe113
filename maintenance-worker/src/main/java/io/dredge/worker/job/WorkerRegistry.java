package io.dredge.worker.job;

import java.util.List;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** This process and the other live workers. */
@Component
public class WorkerRegistry {
    private final UUID self = UUID.randomUUID();
    private final JdbcClient jdbc;
    private final WorkerProperties properties;

    WorkerRegistry(JdbcClient jdbc, WorkerProperties properties) {
        this.jdbc = jdbc;
        this.properties = properties;
    }

    public UUID self() {
        return self;
    }

    void heartbeat() {
        jdbc.sql("insert into worker values (?, now()) on conflict (id) do update set seen_at = now()")
                .param(self)
                .update();
    }

    void leave() {
        jdbc.sql("delete from worker where id = ?").param(self).update();
    }

    public List<UUID> others() {
        return jdbc.sql("select id from worker where id <> ? and seen_at > now() - make_interval(secs => ?)")
                .params(self, properties.leaseSeconds())
                .query((row, number) -> row.getObject(1, UUID.class))
                .list();
    }
}
