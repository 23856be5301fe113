package io.dredge.worker.job;

import io.dredge.core.commit.JobFence;
import io.dredge.store.Secrets;
import io.dredge.store.job.JobOrigin;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Decides which worker holds which job. Every claim starts a new attempt, which fences the ones before it. */
@Component
class JobClaims {
    private final JdbcClient jdbc;
    private final Secrets secrets;
    private final WorkerRegistry workers;
    private final WorkerProperties properties;

    JobClaims(JdbcClient jdbc, Secrets secrets, WorkerRegistry workers, WorkerProperties properties) {
        this.jdbc = jdbc;
        this.secrets = secrets;
        this.workers = workers;
        this.properties = properties;
    }

    void admitRequests() {
        jdbc.sql("""
                        insert into job (id, table_key, type, options, dry_run, origin, created_at)
                        select id, table_key, type, options, dry_run, 'REQUEST', created_at from job_request
                        on conflict do nothing""").update();
    }

    /** Ends the cancelled jobs that never started, and lets those that wait for a retry be wound up now. */
    List<UUID> applyCancellations() {
        return jdbc.sql("""
                        with waiting as (
                            update job set not_before = now() where status = 'RUNNING' and worker is null
                                and not_before > now() and id in (select id from job_cancellation))
                        update job set status = 'CANCELLED', stage = 'cancelled', finished_at = now()
                        where status = 'QUEUED' and id in (select id from job_cancellation) returning id""")
                .query((row, number) -> row.getObject(1, UUID.class))
                .list();
    }

    /**
     * Takes a job whose lease or wait is over, or else the first queued job whose table is free of jobs and of waiting
     * rollbacks. Only a compaction may run beside a rollback.
     */
    Optional<JobRecord> claim(Collection<UUID> runningHere, Collection<String> typesThatHoldNoTable) {
        try {
            return jdbc.sql("""
                            update job set status = 'RUNNING', attempt = attempt + 1, worker = :worker,
                                failures = failures + (worker is not null)::int, shares_table = type = any (:sharing),
                                started_at = coalesce(started_at, now()), not_before = now() + make_interval(secs => :lease)
                            where id = (
                                select id from job j
                                where status in ('QUEUED', 'RUNNING') and not_before <= now() and id <> all (:here)
                                    and (status = 'RUNNING' or dry_run or type = any (:sharing) or not exists (
                                        select from job
                                        where table_key = j.table_key and status in ('QUEUED', 'RUNNING')
                                            and not dry_run and not shares_table and case
                                                when j.type = 'rollback' then status = 'RUNNING' and type <> 'compact'
                                                else status = 'RUNNING' or type = 'rollback' end))
                                order by status = 'QUEUED', array_position('{ERASURE, REQUEST, SCHEDULER}', origin),
                                    deadline, created_at
                                limit 1 for no key update skip locked)
                            returning *""")
                    .param("worker", workers.self())
                    .param("lease", properties.leaseSeconds())
                    .param("here", runningHere.toArray(UUID[]::new))
                    .param("sharing", typesThatHoldNoTable.toArray(String[]::new))
                    .query(this::record)
                    .optional();
        } catch (DuplicateKeyException anotherWorkerTookTheTable) {
            return Optional.empty();
        }
    }

    /** Starts the next attempt without letting go of the job, so that no commit of this one can still land. */
    Optional<JobRecord> advance(JobFence fence) {
        return jdbc.sql("update job set attempt = attempt + 1 where " + JobStore.HELD + " returning *")
                .paramSource(fence)
                .query(this::record)
                .optional();
    }

    Optional<JobRecord> find(JobFence fence) {
        return jdbc.sql("select * from job where " + JobStore.HELD)
                .paramSource(fence)
                .query(this::record)
                .optional();
    }

    void renew(Collection<UUID> jobs) {
        jdbc.sql("update job set not_before = now() + make_interval(secs => ?) where worker = ? and id = any (?)")
                .params(properties.leaseSeconds(), workers.self(), jobs.toArray(UUID[]::new))
                .update();
    }

    /** Hands this worker's jobs to the others at once. */
    void releaseAll() {
        jdbc.sql("update job set worker = null, attempt = attempt + 1, not_before = now()"
                        + " where worker = ? and status = 'RUNNING'")
                .param(workers.self())
                .update();
    }

    @SuppressWarnings("unchecked")
    private JobRecord record(ResultSet row, int number) throws SQLException {
        return new JobRecord(
                new JobFence(row.getObject("id", UUID.class), row.getInt("attempt")),
                row.getObject("table_key", UUID.class),
                row.getString("type"),
                secrets.openJson(row.getBytes("options"), Map.class),
                row.getBoolean("dry_run"),
                JobOrigin.valueOf(row.getString("origin")),
                row.getInt("failures"),
                row.getInt("round"),
                row.getInt("replans"));
    }
}
