package io.dredge.store.job;

import io.dredge.core.commit.JobFence;
import io.dredge.store.Secrets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Decides which worker holds which job. Every claim starts a new attempt, which fences the ones before it. */
@Component
public record JobLeases(JdbcClient jdbc, Secrets secrets, WorkerRegistry workers) {
    /**
     * Takes a job whose lease or wait is over, or else the first queued job whose table is free of jobs and of waiting
     * rollbacks. Only a compaction may run beside a rollback.
     *
     * @param types the types to choose from, or none for any type
     */
    public Optional<JobRecord> claim(
            Collection<String> types,
            Collection<String> typesThatHoldNoTable,
            Collection<UUID> runningHere,
            Duration lease) {
        try {
            return jdbc.sql("""
                            update job set status = 'RUNNING', attempt = attempt + 1, worker = :worker,
                                failures = failures + (worker is not null)::int, shares_table = type = any (:sharing),
                                started_at = coalesce(started_at, now()), not_before = now() + make_interval(secs => :lease)
                            where id = (
                                select id from job j
                                where status in ('QUEUED', 'RUNNING') and not_before <= now() and id <> all (:here)
                                    and (cardinality(:types) = 0 or type = any (:types)) and not (%s)
                                    and (status = 'RUNNING' or dry_run or type = any (:sharing) or not exists (
                                        select from job
                                        where table_key = j.table_key and status in ('QUEUED', 'RUNNING')
                                            and not dry_run and not shares_table and case
                                                when j.type = 'rollback' then status = 'RUNNING' and type <> 'compact'
                                                else status = 'RUNNING' or type = 'rollback' end))
                                order by status = 'QUEUED', array_position('{ERASURE, REQUEST, SCHEDULER}', origin),
                                    deadline, created_at
                                limit 1 for no key update skip locked)
                            returning *""".formatted(JobQueue.ABANDONED))
                    .param("types", types.toArray(String[]::new))
                    .param("worker", workers.self())
                    .param("lease", lease.toMillis() / 1000.0)
                    .param("here", runningHere.toArray(UUID[]::new))
                    .param("sharing", typesThatHoldNoTable.toArray(String[]::new))
                    .query(this::record)
                    .optional();
        } catch (DuplicateKeyException anotherWorkerTookTheTable) {
            return Optional.empty();
        }
    }

    /** Starts the next attempt without letting go of the job, so that no commit of this one can still land. */
    public Optional<JobRecord> advance(JobFence fence) {
        return jdbc.sql("update job set attempt = attempt + 1 where " + JobStore.HELD + " returning *")
                .paramSource(fence)
                .query(this::record)
                .optional();
    }

    public Optional<JobRecord> find(JobFence fence) {
        return jdbc.sql("select * from job where " + JobStore.HELD)
                .paramSource(fence)
                .query(this::record)
                .optional();
    }

    /** Skips a locked row, which nobody can take over meanwhile, so that one slow commit does not delay other jobs. */
    public void renew(Collection<UUID> jobs, Duration lease) {
        jdbc.sql("""
                        update job set not_before = now() + make_interval(secs => ?) where id in (
                            select id from job where worker = ? and id = any (?) for no key update skip locked)""")
                .params(lease.toMillis() / 1000.0, workers.self(), jobs.toArray(UUID[]::new))
                .update();
    }

    /** Has PostgreSQL roll back the caller's transaction, and so free its locks, if it is idle for a whole lease. */
    public void limitIdleTransaction(Duration lease) {
        jdbc.sql("select set_config('idle_in_transaction_session_timeout', ?, true)")
                .param(Long.toString(lease.toMillis()))
                .query(String.class)
                .single();
    }

    /** Hands this worker's jobs to the others at once. */
    public void releaseAll() {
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
