package io.dredge.worker.erasure;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dredge.core.erasure.Erasable;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SubjectIdentities;
import io.dredge.core.erasure.state.Share;
import io.dredge.core.table.Table;
import io.dredge.core.table.TableLoader;
import io.dredge.core.table.TableRef;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.store.audit.AuditTrail;
import io.dredge.store.erasure.DeclarationStore;
import io.dredge.store.erasure.ErasureProperties;
import io.dredge.store.erasure.ErasureWatchStore;
import io.dredge.store.erasure.ErasureWatchStore.Watch;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Checks new files against the keyed hashes of completed requests, since a backfill or replay can bring a person back.
 */
@Component
public class ReappearanceMonitor {
    private static final Logger LOG = LoggerFactory.getLogger(ReappearanceMonitor.class);

    private final ErasureWatchStore watches;
    private final TransactionTemplate transaction;
    private final DeclarationStore declarations;
    private final TableLoader tables;
    private final AuditTrail audit;
    private final ErasureProperties properties;
    private final Clock clock;

    private final Cache<List<UUID>, SubjectIdentities> known = Caffeine.newBuilder()
            .softValues()
            .expireAfterAccess(Duration.ofMinutes(5))
            .build();

    ReappearanceMonitor(
            ErasureWatchStore watches,
            TransactionTemplate transaction,
            DeclarationStore declarations,
            TableLoader tables,
            AuditTrail audit,
            ErasureProperties properties,
            Clock clock) {
        this.watches = watches;
        this.transaction = transaction;
        this.declarations = declarations;
        this.tables = tables;
        this.audit = audit;
        this.properties = properties;
        this.clock = clock;
    }

    @SchedulerLock(name = "erasure-watch")
    public void tick() {
        watches.endExpiredWatches();
        watches.addDeclaredTables();
        for (Watch due : watches.notLookedAtSince(clock.instant().minus(properties.watchInterval()))) {
            try {
                look(due);
            } catch (RuntimeException e) {
                UUID table = due.table().key();
                LOG.warn("Table {} could not be checked for erased people", table, FailureClassifier.forLog(e));
            }
        }
    }

    private void look(Watch due) {
        Instant now = clock.instant();
        watches.beginLook(due, now);
        Table loaded = tables.load(due.table());
        PrivacyDeclaration declaration =
                declarations.follow(loaded).declaration().withoutLinks();
        Erasable erasable = loaded.erasure();
        List<SearchResult> findings = watches.watchedRequests().stream()
                .map(requests -> erasable.searchSince(
                        new IdentitySearch(known.get(requests, watches::hashesOf), declaration), due.mark()))
                .toList();
        long mark = findings.isEmpty() ? due.mark() : findings.get(0).coverage().mark();
        transaction.executeWithoutResult(status -> {
            if (watches.endLook(due, mark, now)) {
                Share.byRequest(findings.stream()
                                .flatMap(found -> found.holders().stream())
                                .toList())
                        .forEach((request, share) -> raise(request, due.table(), share.rows()));
            }
        });
    }

    private void raise(UUID request, TableRef table, long rows) {
        watches.addReappearance(request, table.key(), rows);
        LOG.warn("Someone erased by request {} is back in table {}", request, table.key());
        Map<String, ?> detail = Map.of("table", table.id(), "rows", rows);
        audit.record(AuditTrail.DREDGE, "erasure.person-returned", request.toString(), detail);
    }
}
