package io.dredge.worker.job;

import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Purges old finished jobs with their Spring Batch executions, and workers that are long gone. */
@Component
public class JobHistory {
    private final JdbcClient jdbc;
    private final WorkerProperties properties;

    JobHistory(JdbcClient jdbc, WorkerProperties properties) {
        this.jdbc = jdbc;
        this.properties = properties;
    }

    @Scheduled(initialDelayString = "1m", fixedDelayString = "10m")
    @SchedulerLock(name = "job-history")
    public void purge() {
        // A job whose request is still there stays, or it would be admitted again.
        jdbc.sql("""
                        with purged as (
                            delete from job where finished_at < now() - make_interval(secs => ?)
                                and id not in (select id from job_request)
                            returning id)
                        delete from batch_job_instance where job_instance_id in (
                            select job_instance_id from purged
                            join batch_job_execution_params on parameter_name = 'job' and parameter_value = id::text
                            join batch_job_execution using (job_execution_id))""").param(properties.history().toSeconds()).update();
        jdbc.sql("delete from worker where seen_at < now() - interval '1 day'").update();
    }
}
