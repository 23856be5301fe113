package io.dredge.worker.job;

import io.dredge.store.job.JobQueue;
import io.dredge.store.job.WorkerRegistry;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Purges old finished jobs with their Spring Batch executions, and workers that are long gone. */
@Component
public class JobHistory {
    private final JobQueue queue;
    private final WorkerRegistry workers;
    private final WorkerProperties properties;

    JobHistory(JobQueue queue, WorkerRegistry workers, WorkerProperties properties) {
        this.queue = queue;
        this.workers = workers;
        this.properties = properties;
    }

    @Scheduled(initialDelayString = "1m", fixedDelayString = "10m")
    @SchedulerLock(name = "job-history")
    public void purge() {
        queue.purge(properties.history());
        workers.purge();
    }
}
