package io.dredge.worker.job;

import io.dredge.store.Secrets;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Carries a dry run's plan to the job that a user starts from it. Without it, a job that goes by the clock would
 * destroy more than the user was shown.
 */
@Component
public record DryRunPlans(JdbcClient jdbc, Secrets secrets) {
    public void save(JobContext dryRun, Object plan) {
        jdbc.sql("update dry_run set plan = ? where job_id = ?")
                .params(secrets.sealJson(plan), dryRun.fence().job())
                .update();
    }

    /** Empty unless the job was started from a dry run. */
    public <P> Optional<P> shownFor(JobContext job, Class<P> type) {
        return jdbc.sql("select plan from dry_run where run_id = ? and plan is not null")
                .param(job.fence().job())
                .query((row, number) -> secrets.openJson(row.getBytes(1), type))
                .optional();
    }
}
