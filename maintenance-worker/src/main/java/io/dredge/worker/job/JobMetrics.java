package io.dredge.worker.job;

import io.dredge.store.job.JobStatus;
import io.dredge.store.job.JobView;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.Stream;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Counts this worker's finished jobs, and shows the whole fleet's backlog, which an autoscaler can follow. */
@Component
class JobMetrics {
    private final MeterRegistry meters;
    private final JdbcClient jdbc;
    private final JobAttemptFactory attempts;
    private final WorkerRegistry workers;

    JobMetrics(MeterRegistry meters, JdbcClient jdbc, JobAttemptFactory attempts, WorkerRegistry workers) {
        this.meters = meters;
        this.jdbc = jdbc;
        this.attempts = attempts;
        this.workers = workers;
    }

    @EventListener(ApplicationStartedEvent.class)
    void register() {
        for (String type : attempts.types()) {
            duration(type);
            Stream.of(JobStatus.values()).filter(JobStatus::isFinished).forEach(status -> finished(type, status));
        }
        gauge("dredge.jobs.queued", "select count(*) from job where status = 'QUEUED' and not_before <= now()");
        gauge("dredge.jobs.running", "select count(*) from job where status = 'RUNNING'");
        gauge("dredge.backlog.groups", "select count(*) from job_group where status = 'PENDING'");
        gauge("dredge.backlog.bytes", "select coalesce(sum(bytes), 0) from job_group where status = 'PENDING'");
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

    private void gauge(String name, String query) {
        Gauge.builder(name, () -> jdbc.sql(query).query(Long.class).single()).register(meters);
    }
}
