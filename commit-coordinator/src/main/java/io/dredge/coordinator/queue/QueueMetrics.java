package io.dredge.coordinator.queue;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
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

    QueueMetrics {
        for (Outcome outcome : Outcome.values()) {
            counter(registry, outcome);
        }
        duration(registry);
    }

    void count(Outcome outcome, int commits) {
        counter(registry, outcome).increment(commits);
    }

    void answered(long nanos) {
        duration(registry).record(nanos, TimeUnit.NANOSECONDS);
    }

    private static Counter counter(MeterRegistry registry, Outcome outcome) {
        return registry.counter("dredge.commits", "outcome", outcome.name().toLowerCase(Locale.ROOT));
    }

    private static Timer duration(MeterRegistry registry) {
        return registry.timer("dredge.commit.duration");
    }
}
