package io.dredge.worker.health;

import io.dredge.store.health.HealthStore;
import java.time.Duration;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Thins out old health samples, on one worker at a time. */
@Component
public class HealthHistorySweep {
    private final HealthStore store;
    private final Duration kept;

    HealthHistorySweep(HealthStore store, HealthProperties properties) {
        this.store = store;
        kept = properties.history();
    }

    @Scheduled(initialDelayString = "5m", fixedDelayString = "6h")
    @SchedulerLock(name = "health-history")
    public void run() {
        store.thinHistory(kept);
    }
}
