package io.dredge.worker.erasure;

import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.TableSearch.FilterUpdate;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.memory.HeapGuard;
import io.dredge.core.table.Table;
import io.dredge.core.table.TableLoader;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.store.erasure.DeclarationStore;
import io.dredge.store.erasure.ErasureProperties;
import io.dredge.store.erasure.IdentityFilterStore;
import io.dredge.store.erasure.IdentityFilterStore.Build;
import io.dredge.store.erasure.IdentityVault;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Keeps the identity filters of every table with a declaration up to date. Each worker builds one table's at a time. */
@Component
public record IdentityFilterBuilder(
        IdentityFilterStore filters,
        DeclarationStore declarations,
        TableLoader tables,
        IdentityVault vault,
        ErasureProperties properties,
        Clock clock) {
    private static final Logger LOG = LoggerFactory.getLogger(IdentityFilterBuilder.class);
    private static final String INTERVAL = "${dredge.erasure.filter-interval:1m}";

    /** Each build lists the whole table, so a large table that keeps changing is left alone for most of the time. */
    private static final int PAUSE_PER_WORK = 9;

    private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

    /** Each attempt fills the heap again, and may get another job stopped. */
    private static final Duration PAUSE_IF_TOO_LARGE = Duration.ofDays(1);

    @Scheduled(initialDelayString = INTERVAL, fixedDelayString = INTERVAL)
    public void buildDue() {
        filters.removeUnneeded(!properties.filters());
        Instant end = clock.instant().plus(properties.filterInterval());
        while (properties.filters()
                && clock.instant().isBefore(end)
                && !Thread.currentThread().isInterrupted()) {
            Optional<Build> due = filters.claimNext();
            if (due.isEmpty()) {
                return;
            }
            UUID table = due.get().table().key();
            try {
                HeapGuard.run(() -> build(due.get()));
            } catch (RuntimeException e) {
                LOG.warn("The identity filters of table {} could not be built", table, FailureClassifier.forLog(e));
                // After any other failure, the table is tried again when the build's lease ends.
                if (e instanceof DredgeException failure && failure.code() == ErrorCode.TOO_LARGE) {
                    filters.postpone(due.get(), PAUSE_IF_TOO_LARGE);
                }
            }
        }
    }

    private FilterUpdate build(Build build) {
        Instant began = clock.instant();
        Table table = tables.load(build.table());
        String state = table.health().state();
        if (filters.skipIfUnchanged(build, state, properties.filterInterval())) {
            return new FilterUpdate(0, 0);
        }
        PrivacyDeclaration declaration = declarations.follow(table).declaration();
        FilterUpdate update = table.erasure().updateFilters(declaration, vault.phones(), filters.forBuild(build));
        if (update.unreadable() > 0) {
            LOG.warn(
                    "{} files of table {} could not be read, and have no identity filter",
                    update.unreadable(),
                    build.table().key());
        }
        Duration earned = Duration.between(began, clock.instant()).multipliedBy(PAUSE_PER_WORK);
        Duration pause = Collections.min(List.of(earned, LONGEST_PAUSE));
        filters.finish(build, state, Collections.max(List.of(pause, properties.filterInterval())));
        return update;
    }
}
