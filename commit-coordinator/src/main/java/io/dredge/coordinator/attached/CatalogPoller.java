package io.dredge.coordinator.attached;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.store.Secrets;
import io.dredge.store.attached.AttachedCatalog;
import io.dredge.store.attached.AttachedCatalogStore;
import io.dredge.store.attached.DiscoveryReport;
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
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Polls each attached catalog on a thread of its own, so that a slow one delays no other. One replica takes each. */
@Component
class CatalogPoller implements DisposableBean {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogPoller.class);
    private static final Duration AFTER_A_FAILURE = Duration.ofSeconds(15);
    private static final int MOST_SKIPPED_SHOWN = 100;

    private final JdbcClient jdbc;
    private final AttachedCatalogStore attachments;
    private final CatalogSynchronizer discovery;
    private final Secrets secrets;
    private final MultiGauge up;
    private final ExecutorService threads;
    private final Set<UUID> running = ConcurrentHashMap.newKeySet();

    /** @param name null once the catalog is detached */
    private record State(UUID key, @Nullable String name, boolean due, boolean up) {}

    CatalogPoller(
            JdbcClient jdbc,
            AttachedCatalogStore attachments,
            CatalogSynchronizer discovery,
            Secrets secrets,
            MeterRegistry meters) {
        this.jdbc = jdbc;
        this.attachments = attachments;
        this.discovery = discovery;
        this.secrets = secrets;
        up = MultiGauge.builder("dredge.catalog.up")
                .description("Whether an attached catalog answers")
                .register(meters);
        CustomizableThreadFactory factory = new CustomizableThreadFactory("discovery-");
        factory.setDaemon(true);
        threads = Executors.newCachedThreadPool(factory);
    }

    @Scheduled(fixedDelay = 500)
    void tick() {
        try {
            List<State> states = states();
            up.register(
                    states.stream()
                            .filter(state -> state.name() != null)
                            .<MultiGauge.Row<?>>map(state -> MultiGauge.Row.of(
                                    Tags.of("catalog", String.valueOf(state.name())), state.up() ? 1 : 0))
                            .toList(),
                    true);
            // First, because a catalog that is attached again under its name needs the same ids.
            states.stream().filter(state -> state.name() == null).forEach(state -> discovery.forgetAll(state.key()));
            running.forEach(key -> hold(key, true));
            for (State state : states) {
                if (state.due() && !running.contains(state.key()) && hold(state.key(), false)) {
                    running.add(state.key());
                    threads.execute(() -> poll(state.key()));
                }
            }
        } catch (DataAccessException e) {
            LOG.debug("Attached catalogs are not polled while PostgreSQL fails", FailureClassifier.forLog(e));
        }
    }

    @Override
    public void destroy() {
        threads.shutdownNow();
    }

    private List<State> states() {
        return jdbc.sql("""
                        select coalesce(c.key, d.catalog_key), c.name, d.error_code is null,
                            c.key is not null and (d.catalog_key is null or d.revision < c.revision or d.next_at <= now())
                        from attached_catalog c full join catalog_discovery d on d.catalog_key = c.key""")
                .query((row, number) ->
                        new State(row.getObject(1, UUID.class), row.getString(2), row.getBoolean(4), row.getBoolean(3)))
                .list();
    }

    /** Takes the lease on a catalog, or renews it unless the poll has just ended. */
    private boolean hold(UUID catalog, boolean renewing) {
        String lease = renewing
                ? "update catalog_discovery set held_until = now() + interval '20 seconds' where catalog_key = ?"
                        + " and held_until between now() and now() + interval '15 seconds'"
                : """
                insert into catalog_discovery as d (catalog_key, held_until) values (?, now() + interval '20 seconds')
                on conflict (catalog_key) do update set held_until = excluded.held_until where d.held_until < now()""";
        return jdbc.sql(lease).param(catalog).update() == 1;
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
            store(catalog, null, new DiscoveryReport(null, skipped.size(), shown), interval);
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
            store(catalog, code.name(), new DiscoveryReport(failure.getMessage(), 0, Map.of()), retry);
        }
    }

    private void store(AttachedCatalog catalog, @Nullable String errorCode, DiscoveryReport report, Duration wait) {
        jdbc.sql("""
                        update catalog_discovery set revision = ?, error_code = ?, report = ?, checked_at = now(),
                            next_at = now() + ? * interval '1 millisecond', held_until = 'epoch'
                        where catalog_key = ?""")
                .param(catalog.revision())
                .param(errorCode)
                .params(secrets.sealJson(report), wait.toMillis(), catalog.key())
                .update();
    }
}
