package io.dredge.coordinator.queue;

import io.micrometer.core.instrument.MeterRegistry;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.springframework.stereotype.Component;

/** Counts what becomes of commits. */
@Component
record QueueMetrics(MeterRegistry registry) {
    enum Outcome {
        COMMITTED,
        CONFLICT,
        OVERDUE,
        THROTTLED,
        FAILED
    }

    void count(Outcome outcome, int commits) {
        registry.counter("dredge.commits", "outcome", outcome.name().toLowerCase(Locale.ROOT)).increment(commits);
    }

    void answered(long nanos) {
        registry.timer("dredge.commit.duration").record(nanos, TimeUnit.NANOSECONDS);
    }
}
