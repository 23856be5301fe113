package io.dredge.worker.erasure;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dredge.core.erasure.Erasable;
import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SubjectIdentities;
import io.dredge.core.table.Table;
import io.dredge.core.table.TableLoader;
import io.dredge.core.table.TableRef;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.store.audit.AuditTrail;
import io.dredge.store.erasure.DeclarationStore;
import io.dredge.store.erasure.ErasureProperties;
import io.dredge.store.erasure.IdentityVault;
import io.dredge.store.erasure.NamedIdentity;
import io.dredge.store.erasure.Share;
import io.dredge.store.erasure.TableProgress;
import io.dredge.store.table.TableDirectory;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Checks new files against the keyed hashes of completed requests, since a backfill or replay can bring a person back.
 */
@Component
public class ReappearanceMonitor {
    private static final Logger LOG = LoggerFactory.getLogger(ReappearanceMonitor.class);
    private static final int HASHES_AT_ONCE = 500_000;

    private final JdbcClient jdbc;
    private final TransactionTemplate transaction;
    private final DeclarationStore declarations;
    private final TableLoader tables;
    private final IdentityVault vault;
    private final AuditTrail audit;
    private final ErasureProperties properties;
    private final Clock clock;

    private final Cache<List<UUID>, SubjectIdentities> known = Caffeine.newBuilder()
            .softValues()
            .expireAfterAccess(Duration.ofMinutes(5))
            .build();

    private record Due(TableRef table, long commits, long mark, Timestamp markedAt) {}

    ReappearanceMonitor(
            JdbcClient jdbc,
            TransactionTemplate transaction,
            DeclarationStore declarations,
            TableLoader tables,
            IdentityVault vault,
            AuditTrail audit,
            ErasureProperties properties,
            Clock clock) {
        this.jdbc = jdbc;
        this.transaction = transaction;
        this.declarations = declarations;
        this.tables = tables;
        this.vault = vault;
        this.audit = audit;
        this.properties = properties;
        this.clock = clock;
    }

    @Scheduled(initialDelayString = "10s", fixedDelayString = "5s")
    @SchedulerLock(name = "erasure-watch")
    public void tick() {
        jdbc.sql("update erasure set hashes = null where hashes is not null and watch_until < now()")
                .update();
        enrol();
        for (Due due : due()) {
            try {
                look(due);
            } catch (RuntimeException e) {
                LOG.warn(
                        "Table {} could not be checked for erased people",
                        due.table().key(),
                        FailureClassifier.forLog(e));
            }
        }
    }

    /** Has the next look at a table start no later than where a completing request's last pass ended. */
    void resumeFrom(UUID table, TableProgress progress) {
        if (progress.checked == null || progress.checkedAt == null) {
            return;
        }
        enrol();
        jdbc.sql("""
                        insert into erasure_watch (table_key, declared_at, mark, marked_at)
                        select table_key, changed_at, :mark, :at from table_identity where table_key = :table
                        on conflict (table_key) do update set commits = -1,
                            mark = case when erasure_watch.marked_at > :at then :mark else erasure_watch.mark end,
                            marked_at = least(erasure_watch.marked_at, :at) - interval '1 microsecond'""")
                .params(Map.of(
                        "mark", progress.checked.mark(), "at", Timestamp.from(progress.checkedAt), "table", table))
                .update();
    }

    /** A table that was declared after a request, or in a new way, is checked from its beginning. */
    private void enrol() {
        jdbc.sql("""
                        insert into erasure_watch (table_key, declared_at, mark, marked_at)
                        select table_key, changed_at, 0, 'epoch' from table_identity declared
                        where not exists (
                                select from erasure_watch where table_key = declared.table_key and declared_at = changed_at)
                            and types && array(select distinct unnest(types) from erasure where hashes is not null)
                        order by table_key
                        on conflict (table_key) do update
                        set declared_at = excluded.declared_at, mark = 0, marked_at = 'epoch', commits = -1""").update();
    }

    private List<Due> due() {
        return jdbc.sql("""
                        select * from erasure_watch join managed_table on key = table_key
                            join table_identity using (table_key)
                        where dropped_at is null and looked_at <= ?
                            and ((by_location and catalog = 'lake') or commits <> commit_count)
                            and types && array(select distinct unnest(types) from erasure where hashes is not null)
                        order by looked_at""")
                .param(Timestamp.from(clock.instant().minus(properties.watchInterval())))
                .query((row, number) -> new Due(
                        TableDirectory.ROW.mapRow(row, number),
                        row.getLong("commit_count"),
                        row.getLong("mark"),
                        row.getTimestamp("marked_at")))
                .list();
    }

    /**
     * The watched requests, in groups that fit in memory. One that has been repeated leaves the watch to its successor,
     * from the moment that one is made.
     */
    private List<List<UUID>> watched() {
        return jdbc.sql("""
                        select array_agg(id order by id) from (
                            select id, (sum(size + linked_count) over (order by finished_at, id) - 1) / ? as part
                            from erasure e where hashes is not null and not exists (
                                select from erasure_repeat join erasure r using (id)
                                where original = e.id and r.status <> 'CANCELLED')
                        ) parts group by part""")
                .param(HASHES_AT_ONCE)
                .query((row, number) -> List.of((UUID[]) row.getArray(1).getArray()))
                .list();
    }

    private SubjectIdentities hashesOf(List<UUID> requests) {
        Map<UUID, List<Identity>> hashes = new LinkedHashMap<>();
        jdbc.sql("select id, hashes from erasure where id = any (:ids)")
                .param("ids", requests.toArray(UUID[]::new))
                .query(row -> {
                    hashes.put(
                            row.getObject(1, UUID.class),
                            vault.open(row.getBytes(2)).stream()
                                    .map(NamedIdentity::identity)
                                    .toList());
                });
        return vault.subjects(hashes);
    }

    private void look(Due due) {
        UUID table = due.table().key();
        Timestamp now = Timestamp.from(clock.instant());
        jdbc.sql("update erasure_watch set looked_at = ? where table_key = ?")
                .params(now, table)
                .update();
        Table loaded = tables.load(due.table());
        PrivacyDeclaration declaration =
                declarations.follow(loaded).declaration().withoutLinks();
        Erasable erasable = loaded.erasure();
        List<SearchResult> findings = watched().stream()
                .map(requests -> erasable.searchSince(
                        new IdentitySearch(known.get(requests, this::hashesOf), declaration), due.mark()))
                .toList();
        long mark = findings.isEmpty() ? due.mark() : findings.get(0).coverage().mark();
        transaction.executeWithoutResult(status -> {
            // A request that completed meanwhile has moved the mark, and was not among those looked for.
            int current = jdbc.sql(
                            "update erasure_watch set mark = ?, marked_at = ?, commits = ? where table_key = ? and marked_at = ?")
                    .params(mark, now, due.commits(), table, due.markedAt())
                    .update();
            if (current > 0) {
                Share.byRequest(findings.stream()
                                .flatMap(found -> found.holders().stream())
                                .toList())
                        .forEach((request, share) -> raise(request, due.table(), share.rows()));
            }
        });
    }

    private void raise(UUID request, TableRef table, long rows) {
        // A later delete by the person's key holds them too, though in no row.
        jdbc.sql("insert into erasure_return values (?, ?, ?) on conflict (erasure_id, table_key)"
                        + " do update set rows = greatest(erasure_return.rows, excluded.rows)")
                .params(request, table.key(), rows)
                .update();
        LOG.warn("Someone erased by request {} is back in table {}", request, table.key());
        audit.record(
                AuditTrail.DREDGE,
                "erasure.person-returned",
                request.toString(),
                Map.of("table", table.id(), "rows", rows));
    }
}
