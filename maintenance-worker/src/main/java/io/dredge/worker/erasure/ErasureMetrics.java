package io.dredge.worker.erasure;

import io.dredge.core.erasure.state.ErasureStatus;
import io.dredge.store.erasure.ErasureRequestStore;
import io.dredge.store.erasure.ErasureWatchStore;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Locale;
import org.springframework.stereotype.Component;

/** Every worker reports the same figures, from PostgreSQL. */
@Component
record ErasureMetrics(ErasureRequestStore requests, ErasureWatchStore watch) implements MeterBinder {
    @Override
    public void bindTo(MeterRegistry meters) {
        for (ErasureStatus status : List.of(ErasureStatus.PENDING, ErasureStatus.IN_PROGRESS, ErasureStatus.BLOCKED)) {
            Gauge.builder("dredge.erasures", () -> requests.countOpen(status, null))
                    .description("Open requests")
                    .tag("status", status.name().toLowerCase(Locale.ROOT))
                    .register(meters);
        }
        for (int days : List.of(1, 7, 30)) {
            Gauge.builder("dredge.erasures.due", () -> requests.countOpen(null, days))
                    .description("Open requests by their deadline")
                    .tag("within", days + "d")
                    .register(meters);
        }
        Gauge.builder("dredge.erasures.completed", requests::countReceipts)
                .description("Completed requests")
                .register(meters);
        Gauge.builder("dredge.erasures.overdue", () -> requests.countOpen(null, 0))
                .description("Open requests past their deadline")
                .register(meters);
        Gauge.builder("dredge.erasure.returns", watch::countReappeared)
                .description("Completed requests whose person has come back, and has not been erased again")
                .register(meters);
    }
}
