package io.dredge.worker.job;

import io.dredge.store.job.FileGroupStore;
import io.dredge.store.job.JobQueue;
import io.dredge.store.job.JobStatus;
import io.dredge.store.job.JobView;
import io.dredge.store.job.WorkerRegistry;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.Stream;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Counts this worker's finished jobs, and shows the whole fleet's backlog, which an autoscaler can follow. */
@Component
record JobMetrics(
        MeterRegistry meters,
        JobQueue queue,
        FileGroupStore groups,
        JobAttemptFactory attempts,
        WorkerRegistry workers) {
    @EventListener(ApplicationStartedEvent.class)
    void register() {
        for (String type : attempts.types(any -> true)) {
            duration(type);
            Stream.of(JobStatus.values()).filter(JobStatus::isFinished).forEach(status -> finished(type, status));
        }
        Gauge.builder("dredge.jobs.queued", () -> queue.count(JobStatus.QUEUED)).register(meters);
        Gauge.builder("dredge.jobs.running", () -> queue.count(JobStatus.RUNNING))
                .register(meters);
        Gauge.builder("dredge.backlog.groups", () -> groups.backlog().groups()).register(meters);
        Gauge.builder("dredge.backlog.bytes", () -> groups.backlog().bytes()).register(meters);
        Gauge.builder("dredge.workers", () -> workers.others().size() + 1).register(meters);
    }

    @EventListener
    void record(JobEnded ended) {
        JobView job = ended.job();
        finished(job.type(), job.status()).increment();
        if (job.startedAt() != null && job.finishedAt() != null) {
            duration(job.type()).record(Duration.between(job.startedAt(), job.finishedAt()));
        }
    }

    private Counter finished(String type, JobStatus status) {
        return meters.counter(
                "dredge.jobs.finished", "type", type, "status", status.name().toLowerCase(Locale.ROOT));
    }

    private Timer duration(String type) {
        return meters.timer("dredge.job.duration", "type", type);
    }
}
