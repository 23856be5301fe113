package io.dredge.api.jobs;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.job.JobDefaults;
import io.dredge.core.job.JobType;
import io.dredge.core.options.JobOptions;
import io.dredge.core.table.Table;
import io.dredge.service.events.KafkaTopics;
import io.dredge.service.events.WorkNotifier;
import io.dredge.store.Secrets;
import io.dredge.store.erasure.LegalHolds;
import java.util.Map;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Stores requests for the workers to pick up. */
@Component
public class JobRequestStore {
    private static final int MOST_WAITING_FOR_A_TABLE = 1_000;

    private final JdbcClient jdbc;
    private final Secrets secrets;
    private final WorkNotifier announcer;
    private final JobDefaults defaults;
    private final DryRunStore dryRuns;
    private final LegalHolds holds;

    JobRequestStore(
            JdbcClient jdbc,
            Secrets secrets,
            WorkNotifier announcer,
            JobDefaults defaults,
            DryRunStore dryRuns,
            LegalHolds holds) {
        this.jdbc = jdbc;
        this.secrets = secrets;
        this.announcer = announcer;
        this.defaults = defaults;
        this.dryRuns = dryRuns;
        this.holds = holds;
    }

    /** Requests a job whose options the caller has checked. */
    public UUID request(Table table, String type, Map<String, Object> options, boolean dryRun) {
        UUID id = UUID.randomUUID();
        if (dryRun) {
            dryRuns.add(id, table.ref(), new JobOptions(options, defaults.of(table, type)));
        }
        request(id, table, type, options, dryRun);
        return id;
    }

    /** A second request with the same id adds no job. */
    void request(UUID id, Table table, String type, Map<String, Object> options, boolean dryRun) {
        UUID tableKey = table.ref().key();
        if (!dryRun) {
            table.requireWritable();
            if (JobType.matches(type, JobType::refusedUnderLegalHold)) {
                holds.requireNone(tableKey);
            }
        }
        int stored = jdbc.sql("""
                        insert into job_request (id, table_key, type, options, dry_run)
                        select :id, :table, :type, :options, :dryRun
                        where :most > (select count(*) from (
                            select id from job where table_key = :table and status = 'QUEUED'
                            union select id from job_request r
                            where table_key = :table and not exists (select from job where id = r.id)) waiting)
                        on conflict (id) do update set id = excluded.id""")
                .param("id", id)
                .param("table", tableKey)
                .param("type", type)
                .param("options", secrets.sealJson(options))
                .param("dryRun", dryRun)
                .param("most", MOST_WAITING_FOR_A_TABLE)
                .update();
        if (stored == 0) {
            throw new DredgeException(
                    ErrorCode.TOO_MANY_REQUESTS,
                    "The table has reached its limit of " + MOST_WAITING_FOR_A_TABLE + " queued jobs");
        }
        announce(id);
    }

    void cancel(UUID id) {
        jdbc.sql("insert into job_cancellation (id) values (?) on conflict do nothing")
                .param(id)
                .update();
        announce(id);
    }

    @Scheduled(fixedDelay = 5_000)
    void removeHandled() {
        jdbc.sql("delete from job_request r where exists (select from job where id = r.id)")
                .update();
        jdbc.sql(
                        "delete from job_cancellation c where exists (select from job where id = c.id and finished_at is not null)")
                .update();
    }

    private void announce(UUID id) {
        announcer.send(KafkaTopics.JOBS, id.toString(), id.toString());
    }
}
