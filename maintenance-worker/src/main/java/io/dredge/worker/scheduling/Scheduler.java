package io.dredge.worker.scheduling;

import io.dredge.core.policy.Cron;
import io.dredge.core.policy.PolicySet;
import io.dredge.core.scheduling.Gate;
import io.dredge.core.scheduling.Pass;
import io.dredge.core.scheduling.Standing;
import io.dredge.platform.policy.Policies;
import io.dredge.platform.scheduling.Standings;
import io.dredge.worker.job.WorkerProperties;
import io.dredge.worker.job.Workers;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Ranks all tables' work and queues the best. It reads PostgreSQL alone, and an idle pass stores no job. */
@Component
public class Scheduler {
    private final Standings standings;
    private final RunStore runs;
    private final Policies policies;
    private final Workers workers;
    private final int jobsPerWorker;
    private final Cron cron;
    private final Clock clock;
    private final Timer duration;

    Scheduler(
            Standings standings,
            RunStore runs,
            Policies policies,
            Workers workers,
            WorkerProperties properties,
            Cron cron,
            Clock clock,
            MeterRegistry meters) {
        this.standings = standings;
        this.runs = runs;
        this.policies = policies;
        this.workers = workers;
        this.cron = cron;
        this.clock = clock;
        // One place stays free, so that erasures and requests need not wait for routine work.
        jobsPerWorker = Math.max(1, properties.jobs() - 1);
        duration = meters.timer("dredge.scheduler.pass");
    }

    /** Returns the jobs that it queued. */
    @SchedulerLock(name = "scheduler")
    public @Nullable List<Pass.Start> pass() {
        return duration.record(() -> {
            long number = standings.lastPass().number();
            runs.settle();
            int slots = jobsPerWorker * (workers.others().size() + 1) - runs.open();
            PolicySet current = policies.current().policies();
            List<Standing> tables = standings.all(current);
            Instant now = clock.instant();
            Pass pass = Pass.over(tables, new Gate(cron, now), standings.allowances(tables, current, now), slots);
            return runs.commit(number, pass, now) ? pass.starts() : List.<Pass.Start>of();
        });
    }
}
