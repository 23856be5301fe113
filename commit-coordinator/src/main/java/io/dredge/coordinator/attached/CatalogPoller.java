package io.dredge.coordinator.attached;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.service.events.WorkPoller;
import io.dredge.store.attached.AttachedCatalog;
import io.dredge.store.attached.AttachedCatalogStore;
import io.dredge.store.attached.AttachedCatalogStore.PollState;
import io.dredge.store.attached.DiscoveryReport;
import io.dredge.store.work.WorkKind;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.dao.DataAccessException;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Polls each attached catalog on a thread of its own, so that a slow one delays no other. One replica takes each. */
@Component
class CatalogPoller implements DisposableBean {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogPoller.class);
    private static final Duration AFTER_A_FAILURE = Duration.ofSeconds(15);
    private static final int MOST_SKIPPED_SHOWN = 100;

    private final AttachedCatalogStore attachments;
    private final CatalogSynchronizer discovery;

    private final MultiGauge up;
    private final ExecutorService threads;
    private final Set<UUID> running = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean anyAttached = new AtomicBoolean(true);

    CatalogPoller(
            AttachedCatalogStore attachments, CatalogSynchronizer discovery, WorkPoller poller, MeterRegistry meters) {

        this.attachments = attachments;
        this.discovery = discovery;

        up = MultiGauge.builder("dredge.catalog.up")
                .description("Whether an attached catalog answers")
                .register(meters);
        CustomizableThreadFactory factory = new CustomizableThreadFactory("discovery-");
        factory.setDaemon(true);
        threads = Executors.newCachedThreadPool(factory);
        poller.subscribe(WorkKind.CATALOGS, () -> anyAttached.set(true));
    }

    @Scheduled(fixedDelay = 500)
    void tick() {
        if (!anyAttached.get()) {
            return;
        }
        List<PollState> states = attachments.pollStates();
        anyAttached.set(!states.isEmpty());
        up.register(
                states.stream()
                        .filter(state -> state.name() != null)
                        .<MultiGauge.Row<?>>map(state ->
                                MultiGauge.Row.of(Tags.of("catalog", String.valueOf(state.name())), state.up() ? 1 : 0))
                        .toList(),
                true);
        // First, because a catalog that is attached again under its name needs the same ids.
        states.stream().filter(state -> state.name() == null).forEach(state -> discovery.forgetAll(state.key()));
        running.forEach(attachments::renewLease);
        for (PollState state : states) {
            if (state.due() && !running.contains(state.key()) && attachments.takeLease(state.key())) {
                running.add(state.key());
                threads.execute(() -> poll(state.key()));
            }
        }
    }

    @Override
    public void destroy() {
        threads.shutdownNow();
    }

    private void poll(UUID key) {
        try {
            attachments.find(key).ifPresent(this::poll);
        } catch (DataAccessException e) {
            LOG.debug("The outcome of a poll was not stored", FailureClassifier.forLog(e));
        } finally {
            running.remove(key);
        }
    }

    private void poll(AttachedCatalog catalog) {
        Duration interval = catalog.settings().pollInterval();
        try {
            SortedMap<String, String> skipped = discovery.run(catalog);
            Map<String, String> shown = new TreeMap<>();
            skipped.entrySet().stream()
                    .limit(MOST_SKIPPED_SHOWN)
                    .forEach(entry -> shown.put(entry.getKey(), entry.getValue()));
            attachments.endPoll(catalog, null, new DiscoveryReport(null, skipped.size(), shown), interval);
        } catch (RuntimeException e) {
            if (threads.isShutdown()) {
                return;
            }
            DredgeException failure = FailureClassifier.classify(e);
            if (failure.code() == ErrorCode.INTERNAL) {
                LOG.warn("The poll of catalog {} failed", catalog.name(), FailureClassifier.forLog(e));
            }
            ErrorCode code =
                    failure.code() == ErrorCode.CATALOG_REFUSED ? failure.code() : ErrorCode.CATALOG_UNAVAILABLE;
            Duration retry = Collections.min(List.of(interval, AFTER_A_FAILURE));
            attachments.endPoll(catalog, code.name(), new DiscoveryReport(failure.getMessage(), 0, Map.of()), retry);
        }
    }
}
