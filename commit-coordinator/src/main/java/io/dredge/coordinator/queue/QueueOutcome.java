package io.dredge.coordinator.queue;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Locale;

/** What became of a commit, as the metrics count it. */
enum QueueOutcome {
    COMMITTED,
    CONFLICT,
    OVERDUE,
    THROTTLED,
    FAILED;

    Counter counter(MeterRegistry metrics) {
        return metrics.counter("dredge.commits", "outcome", name().toLowerCase(Locale.ROOT));
    }
}
