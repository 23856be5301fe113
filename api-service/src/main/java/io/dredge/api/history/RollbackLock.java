package io.dredge.api.history;

import io.dredge.core.commit.JobFence;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.job.JobTypes;
import io.dredge.core.table.TableRef;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.store.Secrets;
import io.dredge.store.job.JobStatus;
import io.dredge.store.job.RollbackJob;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Keeps a rollback apart from the jobs that delete files, which might delete those that it brings back. The rollback
 * holds its table as a job does, by a leased row in {@code job}, and its commit carries that job's fence. If this
 * process dies, a worker takes the row over and fails it.
 */
@Component
class RollbackLock {
    private static final Logger LOG = LoggerFactory.getLogger(RollbackLock.class);
    private static final String OWN = " where id = :job and attempt = :attempt and finished_at is null";
    private static final int LEASE_SECONDS = 30;
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);
    private static final Duration ASK_EVERY = Duration.ofMillis(200);

    private final JdbcClient jdbc;
    private final Secrets secrets;

    RollbackLock(JdbcClient jdbc, Secrets secrets) {
        this.jdbc = jdbc;
        this.secrets = secrets;
    }

    /** Waits for the table's running job, unless that is a compaction. No other job starts until the work has ended. */
    <T> T holding(TableRef table, Function<JobFence, T> work) {
        JobFence fence = new JobFence(UUID.randomUUID(), 1);
        jdbc.sql("""
                        insert into job (id, table_key, type, options, dry_run, origin, attempt, not_before)
                        values (?, ?, ?, ?, false, 'REQUEST', ?, now() + make_interval(secs => ?))""")
                .params(fence.job(), table.key(), RollbackJob.TYPE, secrets.sealJson(Map.of()))
                .params(fence.attempt(), LEASE_SECONDS)
                .update();
        ScheduledExecutorService renewals = Executors.newSingleThreadScheduledExecutor();
        try {
            var unused = renewals.scheduleWithFixedDelay(
                    () -> renew(fence), LEASE_SECONDS / 6, LEASE_SECONDS / 6, TimeUnit.SECONDS);
            awaitStart(table, fence);
            T result = work.apply(fence);
            end(fence, JobStatus.SUCCEEDED, null);
            return result;
        } catch (RuntimeException e) {
            end(fence, JobStatus.FAILED, FailureClassifier.classify(e));
            throw e;
        } finally {
            renewals.shutdown();
        }
    }

    private void awaitStart(TableRef table, JobFence fence) {
        long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
        while (!start(fence)) {
            if (System.nanoTime() - deadline > 0) {
                throw new DredgeException(
                        ErrorCode.RESOURCE_IN_USE,
                        "A job has been running on " + table.id() + " for the " + LONGEST_WAIT.toMinutes()
                                + " minutes that a rollback waits. Try again when it has ended, or cancel it");
            }
            try {
                Thread.sleep(ASK_EVERY.toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new DredgeException(ErrorCode.UNAVAILABLE, "Interrupted while waiting for the table's job", e);
            }
        }
    }

    /** A unique index decides between jobs that start at once. Looking first keeps errors out of PostgreSQL's log. */
    private boolean start(JobFence fence) {
        boolean busy = jdbc.sql("""
                        select exists (select from job running join job own using (table_key)
                            where own.id = ? and own.status = 'QUEUED'
                                and running.status = 'RUNNING' and not running.dry_run and running.type <> ?)""")
                .params(fence.job(), JobTypes.COMPACT)
                .query(Boolean.class)
                .single();
        if (busy) {
            return false;
        }
        try {
            if (jdbc.sql("update job set status = 'RUNNING', stage = 'running', started_at = now()" + OWN)
                            .paramSource(fence)
                            .update()
                    == 0) {
                throw new DredgeException(ErrorCode.FENCED, "The rollback was cancelled before it began");
            }
            return true;
        } catch (DuplicateKeyException anotherJobTookTheTable) {
            return false;
        }
    }

    private void renew(JobFence fence) {
        try {
            jdbc.sql("update job set not_before = now() + make_interval(secs => " + LEASE_SECONDS + ")" + OWN)
                    .paramSource(fence)
                    .update();
        } catch (DataAccessException e) {
            LOG.warn("The lease of rollback {} was not renewed", fence.job(), FailureClassifier.forLog(e));
        }
    }

    /** A failure here must not hide the rollback's outcome. The lease then runs out by itself. */
    private void end(JobFence fence, JobStatus status, @Nullable DredgeException error) {
        try {
            jdbc.sql("update job set status = :status, stage = :stage, error_code = :code, error = :error,"
                            + " finished_at = now()" + OWN)
                    .param("job", fence.job())
                    .param("attempt", fence.attempt())
                    .param("status", status.name())
                    .param("stage", status.name().toLowerCase(Locale.ROOT))
                    .param("code", error == null ? null : error.code().code())
                    .param("error", error == null ? null : secrets.sealJson(error.getMessage()))
                    .update();
        } catch (DataAccessException e) {
            LOG.warn("The end of rollback {} was not recorded", fence.job(), FailureClassifier.forLog(e));
        }
    }
}
