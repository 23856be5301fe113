package io.dredge.worker.scheduling;

import io.dredge.core.scheduling.RemainingBudgets.Charge;
import io.dredge.core.scheduling.SchedulingPass;
import io.dredge.store.Json;
import io.dredge.store.job.JobOrigin;
import io.dredge.store.job.JobQueue;
import io.dredge.worker.health.HealthStore;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Records what the scheduler starts, and how it ends. */
@Component
class ScheduledRunStore {
    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;
    private final JobQueue queue;
    private final HealthStore health;

    ScheduledRunStore(JdbcClient jdbc, TransactionTemplate transactions, JobQueue queue, HealthStore health) {
        this.jdbc = jdbc;
        this.transactions = transactions;
        this.queue = queue;
        this.health = health;
    }

    /** Records the jobs that have ended. One that is no longer in the history counts as cancelled. */
    void settle() {
        transactions.executeWithoutResult(transaction -> jdbc.sql("""
                        update scheduled_run r set finished_at = coalesce(ended.finished_at, now()),
                            cancelled = coalesce(ended.status = 'CANCELLED', true), error_code = ended.error_code,
                            failures = case when ended.status = 'FAILED' then r.failures + 1 else 0 end
                        from (select job_id, status, j.finished_at, j.error_code
                            from scheduled_run open left join job j on j.id = job_id
                            where open.finished_at is null and (j.id is null or j.finished_at is not null)) ended
                        where r.job_id = ended.job_id and r.finished_at is null
                        returning table_key, type""")
                .query((row, number) -> Map.entry(row.getObject(1, UUID.class), row.getString(2)))
                .list()
                .forEach(ended -> health.afterJob(ended.getKey(), ended.getValue())));
    }

    int open() {
        return jdbc.sql("select count(*) from scheduled_run where finished_at is null")
                .query(Integer.class)
                .single();
    }

    /** Starts the pass's jobs, or none if another pass has ended since {@code lastNumber} was read. */
    boolean commit(long lastNumber, SchedulingPass pass, Instant now) {
        return transactions.execute(transaction -> {
            int won = jdbc.sql(
                            "update scheduler_pass set number = number + 1, at = now(), states = ?, longest_wait_seconds = ?"
                                    + " where number = ?")
                    .params(Json.write(pass.states()), pass.longestWait().toSeconds(), lastNumber)
                    .update();
            if (won > 0) {
                pass.starts().forEach(start -> start(start, now));
            }
            return won > 0;
        });
    }

    void showOff() {
        jdbc.sql("update scheduler_pass set at = null, states = '{}', longest_wait_seconds = 0")
                .update();
    }

    @Scheduled(initialDelayString = "10m", fixedDelayString = "1h")
    void forgetOldCharges() {
        jdbc.sql("delete from budget_charge where at < now() - interval '2 days'")
                .update();
    }

    private void start(SchedulingPass.Start start, Instant now) {
        UUID table = start.table().key();
        UUID job = queue.submit(table, start.job(), start.options(), false, JobOrigin.SCHEDULER);
        jdbc.sql("""
                        insert into scheduled_run (table_key, type, job_id, submitted_at, attempted) values (?, ?, ?, ?, ?)
                        on conflict (table_key, type) do update set job_id = excluded.job_id,
                            submitted_at = excluded.submitted_at, attempted = excluded.attempted, finished_at = null""")
                .params(table, start.job(), job, Timestamp.from(now), start.attempted())
                .update();
        for (Charge charge : start.charges()) {
            // Rounded up, so that a scope has few rows and a charge never lapses early.
            jdbc.sql("""
                            insert into budget_charge as c
                            values (?, date_bin('5 minutes', ?::timestamptz, 'epoch') + interval '5 minutes', ?)
                            on conflict (scope, at) do update set bytes = c.bytes + excluded.bytes""")
                    .params(charge.scope(), Timestamp.from(charge.at()), charge.bytes())
                    .update();
        }
    }
}
