package io.dredge.worker.erasure;

import io.dredge.store.erasure.ErasureStatus;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Locale;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Every worker reports the same figures, from PostgreSQL. */
@Component
record ErasureMetrics(JdbcClient jdbc) implements MeterBinder {
    private static final String OPEN = "select count(*) from erasure where finished_at is null and not dry_run and ";

    @Override
    public void bindTo(MeterRegistry meters) {
        for (ErasureStatus status : List.of(ErasureStatus.PENDING, ErasureStatus.IN_PROGRESS, ErasureStatus.BLOCKED)) {
            gauge("dredge.erasures", "Open requests", OPEN + "status = '" + status + "'")
                    .tag("status", status.name().toLowerCase(Locale.ROOT))
                    .register(meters);
        }
        for (int days : List.of(1, 7, 30)) {
            gauge(
                            "dredge.erasures.due",
                            "Open requests by their deadline",
                            OPEN + "deadline < now() + interval '" + days + " days'")
                    .tag("within", days + "d")
                    .register(meters);
        }
        gauge(
                        "dredge.erasures.completed",
                        "Completed requests",
                        "select count(*) from erasure where receipt is not null")
                .register(meters);
        gauge("dredge.erasures.overdue", "Open requests past their deadline", OPEN + "deadline < now()")
                .register(meters);
        gauge(
                        "dredge.erasure.returns",
                        "Completed requests whose person has come back, and has not been erased again",
                        """
                        select count(distinct erasure_id) from erasure_return join erasure e on e.id = erasure_id
                        where e.hashes is not null and not exists (
                            select from erasure_repeat join erasure r using (id)
                            where original = erasure_id and r.status = 'COMPLETED')""")
                .register(meters);
    }

    private Gauge.Builder<?> gauge(String name, String description, String query) {
        return Gauge.builder(name, () -> jdbc.sql(query).query(Long.class).single())
                .description(description);
    }
}
