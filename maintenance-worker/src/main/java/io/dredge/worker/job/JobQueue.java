package io.dredge.worker.job;

import io.dredge.store.Secrets;
import io.dredge.store.job.JobOrigin;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Where the scheduler and erasure put jobs. */
@Component
public class JobQueue {
    /** A Spring event: there may be a job to start. */
    record Changed() {}

    private final JdbcClient jdbc;
    private final Secrets secrets;
    private final ApplicationEventPublisher events;

    JobQueue(JdbcClient jdbc, Secrets secrets, ApplicationEventPublisher events) {
        this.jdbc = jdbc;
        this.secrets = secrets;
        this.events = events;
    }

    /** Queues a job, within the caller's transaction if there is one. Jobs of one origin start in this order. */
    public UUID submit(UUID tableKey, String type, Map<String, Object> options, boolean dryRun, JobOrigin origin) {
        return submit(tableKey, type, options, dryRun, origin, null);
    }

    /** Within its origin, the job with the nearest deadline starts first. */
    public UUID submit(
            UUID tableKey,
            String type,
            Map<String, Object> options,
            boolean dryRun,
            JobOrigin origin,
            @Nullable Instant deadline) {
        UUID id = UUID.randomUUID();
        jdbc.sql("""
                        insert into job (id, table_key, type, options, dry_run, origin, deadline, created_at)
                        values (?, ?, ?, ?, ?, ?, ?, clock_timestamp())""")
                .params(id, tableKey, type, secrets.sealJson(options), dryRun, origin.name())
                .param(deadline == null ? null : Timestamp.from(deadline))
                .update();
        events.publishEvent(new Changed());
        return id;
    }
}
