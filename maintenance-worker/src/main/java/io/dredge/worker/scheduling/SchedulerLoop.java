package io.dredge.worker.scheduling;

import io.dredge.service.errors.FailureClassifier;
import io.dredge.store.schedule.ScheduleStore;
import io.dredge.worker.health.HealthMeasurer;
import io.dredge.worker.job.JobEnded;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Runs a pass soon after a measurement or a job's end, and otherwise now and then. Passes come less often if they are
 * long, and the longer nothing has happened.
 */
@Component
class SchedulerLoop {
    private static final Logger LOG = LoggerFactory.getLogger(SchedulerLoop.class);
    private static final long SHORTEST_IDLE = Duration.ofSeconds(1).toNanos();
    private static final long LONGEST_IDLE = Duration.ofSeconds(30).toNanos();
    private static final int PASSES_OF_REST = 3;
    private static final int PASSES_OF_IDLING = 50;

    private final Scheduler scheduler;
    private final ScheduleStore schedule;
    private final boolean enabled;
    private volatile boolean ready;
    private volatile boolean woken = true;
    private volatile long ended = System.nanoTime();
    private volatile long lastWoken = System.nanoTime();
    private volatile long took;
    private volatile boolean failing;

    SchedulerLoop(
            Scheduler scheduler, ScheduleStore schedule, @Value("${dredge.scheduler.enabled:true}") boolean enabled) {
        this.scheduler = scheduler;
        this.schedule = schedule;
        this.enabled = enabled;
    }

    @EventListener(ApplicationReadyEvent.class)
    void start() {
        if (!enabled) {
            schedule.showOff();
        }
        ready = true;
    }

    @EventListener({JobEnded.class, HealthMeasurer.Measured.class})
    void wake() {
        woken = true;
    }

    @Scheduled(fixedDelay = 250)
    void tick() {
        long start = System.nanoTime();
        if (woken) {
            lastWoken = start;
        }
        long idle = Math.max(SHORTEST_IDLE, Math.max(PASSES_OF_IDLING * took, (ended - lastWoken) / 2));
        long rest = woken ? PASSES_OF_REST * took : idle;
        if (!ready || start - ended < Math.min(LONGEST_IDLE, rest)) {
            return;
        }
        woken = false;
        try {
            if (enabled) {
                scheduler.pass();
            } else {
                // Jobs that were started before the scheduler was turned off still end.
                schedule.settle();
            }
            failing = false;
        } catch (RuntimeException e) {
            if (!failing) {
                LOG.warn("A scheduling pass failed", FailureClassifier.forLog(e));
            }
            failing = true;
        }
        ended = System.nanoTime();
        took = ended - start;
    }

    @Scheduled(initialDelayString = "10m", fixedDelayString = "1h")
    void forgetOldCharges() {
        schedule.forgetOldCharges();
    }
}
