package io.dredge.worker.scheduling;

import io.dredge.core.policy.CronParser;
import io.dredge.core.policy.PolicySet;
import io.dredge.core.scheduling.JobEligibility;
import io.dredge.core.scheduling.SchedulingPass;
import io.dredge.core.scheduling.TableSchedulingState;
import io.dredge.store.job.WorkerRegistry;
import io.dredge.store.policy.PolicyStore;
import io.dredge.store.schedule.SchedulingStateReader;
import io.dredge.worker.job.WorkerProperties;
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
    private final SchedulingStateReader schedulingStates;
    private final ScheduledRunStore runs;
    private final PolicyStore policies;
    private final WorkerRegistry workers;
    private final int jobsPerWorker;
    private final CronParser cron;
    private final Clock clock;
    private final Timer duration;

    Scheduler(
            SchedulingStateReader schedulingStates,
            ScheduledRunStore runs,
            PolicyStore policies,
            WorkerRegistry workers,
            WorkerProperties properties,
            CronParser cron,
            Clock clock,
            MeterRegistry meters) {
        this.schedulingStates = schedulingStates;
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
    public @Nullable List<SchedulingPass.Start> pass() {
        return duration.record(() -> {
            long number = schedulingStates.lastPass().number();
            runs.settle();
            int slots = jobsPerWorker * (workers.others().size() + 1) - runs.open();
            PolicySet current = policies.current().policies();
            List<TableSchedulingState> tables = schedulingStates.all(current);
            Instant now = clock.instant();
            SchedulingPass pass = SchedulingPass.over(
                    tables, new JobEligibility(cron, now), schedulingStates.allowances(tables, current, now), slots);
            return runs.commit(number, pass, now) ? pass.starts() : List.<SchedulingPass.Start>of();
        });
    }
}
