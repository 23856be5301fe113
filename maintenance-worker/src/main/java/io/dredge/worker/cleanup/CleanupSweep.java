package io.dredge.worker.cleanup;

import io.dredge.core.job.JobTypes;
import io.dredge.store.job.JobOrigin;
import io.dredge.store.job.JobQueue;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Queues the deletions whose time has come. It reads PostgreSQL alone. */
@Component
public class CleanupSweep {
    private static final String[] SWEPT = Arrays.stream(DeletionReason.values())
            .filter(DeletionReason::isSwept)
            .map(DeletionReason::name)
            .toArray(String[]::new);

    private final JdbcClient jdbc;
    private final JobQueue queue;
    private final boolean scheduled;

    CleanupSweep(JdbcClient jdbc, JobQueue queue, @Value("${dredge.scheduler.enabled:true}") boolean scheduled) {
        this.jdbc = jdbc;
        this.queue = queue;
        this.scheduled = scheduled;
    }

    @Scheduled(initialDelayString = "20s", fixedDelayString = "1m")
    @SchedulerLock(name = "cleanup-sweep")
    public void tick() {
        forgetOldRows();
        if (scheduled) {
            queueDueJobs();
        }
    }

    public void queueDueJobs() {
        queue(
                JobTypes.PURGE_TABLE,
                "select key from managed_table where dropped_at is not null and kept_until < now()");
        queue(JobTypes.FINISH_DELETIONS, """
                select key from managed_table
                where (dropped_at is null or kept_until >= now()) and key in (
                    select table_key from trash_due where due_at < now()
                    union select table_key from deletion_batch
                    where files is not null and due_at < now() and reason = any (:swept))""");
    }

    /** A table waits while it has a legal hold or a running job, and for six hours after this job failed on it. */
    private void queue(String type, String tables) {
        jdbc.sql("select key from (" + tables + ") due " + """
                        where not exists (select from legal_hold where table_key = due.key) and not exists (
                            select from job where table_key = due.key and (
                                (status = 'RUNNING' and not dry_run) or (type = :type and (status = 'QUEUED'
                                    or (status <> 'SUCCEEDED' and finished_at > now() - interval '6 hours')))))
                        limit 100""")
                .param("type", type)
                .param("swept", SWEPT)
                .query((row, number) -> row.getObject(1, UUID.class))
                .list()
                .forEach(table -> queue.submit(table, type, Map.of(), false, JobOrigin.SCHEDULER));
    }

    private void forgetOldRows() {
        jdbc.sql("""
                        delete from deletion_batch b
                        where (files is null and changed_at < now() - interval '90 days')
                            or not exists (select from managed_table where key = b.table_key)
                            or (due_at is null
                                and not exists (select from job where table_key = b.table_key and status = 'RUNNING'))""").update();
        jdbc.sql("delete from trash_due t where not exists (select from managed_table where key = t.table_key)")
                .update();
    }
}
