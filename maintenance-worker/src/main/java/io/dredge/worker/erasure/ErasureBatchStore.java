package io.dredge.worker.erasure;

import io.dredge.core.erasure.Identity;
import io.dredge.store.audit.AuditTrail;
import io.dredge.store.erasure.ErasureStatus;
import io.dredge.store.erasure.IdentityVault;
import io.dredge.store.erasure.NamedIdentity;
import java.sql.Timestamp;
import java.time.Clock;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Batches and their requests in PostgreSQL. Every change is made in the transaction that locked the batch. */
@Component
class ErasureBatchStore {
    private static final int MOST_IDENTITIES = 1_000_000;
    private static final String COLUMNS = "id, immediate, dry_run, stage, revision";

    private final JdbcClient jdbc;
    private final IdentityVault vault;
    private final AuditTrail audit;
    private final Clock clock;

    private record Due(UUID id, boolean immediate, boolean dryRun) {}

    ErasureBatchStore(JdbcClient jdbc, IdentityVault vault, AuditTrail audit, Clock clock) {
        this.jdbc = jdbc;
        this.vault = vault;
        this.audit = audit;
        this.clock = clock;
    }

    /** Starts a request that can wait no longer, with all of its kind that can no longer be cancelled. */
    boolean startOne() {
        Timestamp now = Timestamp.from(clock.instant());
        Optional<Due> first = jdbc.sql("select id, immediate, dry_run from erasure"
                        + " where finished_at is null and status = 'PENDING' and start_by <= ?"
                        + " order by deadline, created_at limit 1 for no key update skip locked")
                .param(now)
                .query(Due.class)
                .optional();
        first.ifPresent(due -> {
            UUID batch = create(due.immediate(), due.dryRun());
            int requests = jdbc.sql("""
                            update erasure set batch_id = :batch, status = 'IN_PROGRESS'
                            where status = 'PENDING' and id in (
                                select id from (
                                    select id, sum(size) over (order by id <> :first, created_at, id) as so_far
                                    from erasure where finished_at is null and status = 'PENDING' and (id = :first
                                        or (not :dry and not dry_run and immediate = :immediate and not_before <= :now))
                                ) ready where id = :first or so_far <= :most)""")
                    .params(Map.of("batch", batch, "first", due.id(), "now", now, "most", MOST_IDENTITIES))
                    .params(Map.of("dry", due.dryRun(), "immediate", due.immediate()))
                    .update();
            if (!due.dryRun()) {
                audit.record(
                        AuditTrail.DREDGE, "erasure.batch-started", batch.toString(), Map.of("requests", requests));
            }
        });
        return first.isPresent();
    }

    List<UUID> open() {
        return jdbc.sql("select id from erasure_batch")
                .query((row, number) -> row.getObject(1, UUID.class))
                .list();
    }

    /** Empty while another worker is advancing it. */
    Optional<ErasureBatch> lock(UUID id) {
        return jdbc.sql("select " + COLUMNS + " from erasure_batch where id = ? for no key update skip locked")
                .param(id)
                .query(ErasureBatch.class)
                .optional();
    }

    ErasureBatch get(UUID id) {
        return jdbc.sql("select " + COLUMNS + " from erasure_batch where id = ?")
                .param(id)
                .query(ErasureBatch.class)
                .single();
    }

    /** Requests that name the same types wait for the same tables. */
    List<List<String>> typeSets(ErasureBatch batch) {
        return jdbc.sql("select distinct types from erasure where batch_id = ?")
                .param(batch.id())
                .query((row, number) -> List.of((String[]) row.getArray(1).getArray()))
                .list();
    }

    List<UUID> requests(ErasureBatch batch) {
        return jdbc.sql("select id from erasure where batch_id = ?")
                .param(batch.id())
                .query((row, number) -> row.getObject(1, UUID.class))
                .list();
    }

    Confirmations confirmations(ErasureBatch batch) {
        Map<UUID, List<String>> keys = new HashMap<>();
        Set<UUID> withoutKeys = new HashSet<>();
        jdbc.sql(
                        "select id, confirmed_keys, confirmed from erasure where batch_id = ? and (confirmed or confirmed_keys <> '{}')")
                .param(batch.id())
                .query(row -> {
                    UUID request = row.getObject(1, UUID.class);
                    keys.put(request, List.of((String[]) row.getArray(2).getArray()));
                    if (row.getBoolean(3)) {
                        withoutKeys.add(request);
                    }
                });
        return new Confirmations(keys, withoutKeys);
    }

    ErasureBatch advance(ErasureBatch batch, ErasureBatch.Stage stage, boolean identitiesChanged) {
        jdbc.sql("update erasure_batch set stage = ?, revision = revision + ? where id = ?")
                .params(stage.name(), identitiesChanged ? 1 : 0, batch.id())
                .update();
        return get(batch.id());
    }

    void link(UUID request, List<NamedIdentity> linked) {
        jdbc.sql("""
                        update erasure set linked = ?, linked_count = ?,
                            types = array(select distinct unnest(types || ?::text[]) order by 1)
                        where id = ?""")
                .params(vault.seal(linked), linked.size())
                .param(linked.stream()
                        .map(named -> named.identity().type())
                        .distinct()
                        .toArray(String[]::new))
                .param(request)
                .update();
    }

    void addSharedLinks(UUID request, List<NamedIdentity> shared) {
        if (shared.isEmpty()) {
            return;
        }
        Set<NamedIdentity> all = new LinkedHashSet<>(jdbc.sql("select shared_links from erasure where id = ?")
                .param(request)
                .query((row, number) -> vault.open(row.getBytes(1)))
                .single());
        all.addAll(shared);
        jdbc.sql("update erasure set shared_links = ? where id = ?")
                .params(vault.seal(List.copyOf(all)), request)
                .update();
    }

    /** The linked identities that a privacy officer has chosen not to erase, by request. */
    Map<UUID, Set<Identity>> skippedLinks(ErasureBatch batch) {
        Map<UUID, Set<Identity>> skipped = new HashMap<>();
        jdbc.sql("select id, skipped_links from erasure where batch_id = ? and skipped_links is not null")
                .param(batch.id())
                .query(row -> {
                    skipped.put(
                            row.getObject(1, UUID.class),
                            vault.open(row.getBytes(2)).stream()
                                    .map(NamedIdentity::identity)
                                    .collect(Collectors.toSet()));
                });
        return skipped;
    }

    void show(ErasureBatch batch, List<String> types, ErasureStatus status) {
        jdbc.sql(
                        "update erasure set status = :status where batch_id = :batch and types = :types::text[] and status <> :status")
                .params(Map.of("status", status.name(), "batch", batch.id(), "types", types.toArray(String[]::new)))
                .update();
    }

    /**
     * Asks about doubts, unless the request is already asking: an officer may be reading those, and must not confirm
     * others in their place. Nor does it ask again if the search that raised these ran just before their confirmation.
     */
    boolean doubt(UUID request, ConfirmationQuestion question) {
        int asked = jdbc.sql("update erasure set doubts = :doubts, doubt_keys = :keys"
                        + " where id = :id and doubts = '{}' and not confirmed_keys @> :keys::text[]")
                .params(columnsOf(request, question))
                .update();
        return asked > 0;
    }

    /** Takes back a question that may be about links which the request no longer follows. */
    void withdrawQuestion(UUID request) {
        jdbc.sql("update erasure set doubts = '{}', doubt_keys = '{}', shared_links = skipped_links where id = ?")
                .param(request)
                .update();
    }

    /** Takes a request out of its batch, to wait for its confirmation. */
    void setAside(UUID request, ConfirmationQuestion question) {
        jdbc.sql("update erasure set batch_id = null, status = 'BLOCKED', linked = null, doubts = :doubts,"
                        + " doubt_keys = :keys where id = :id")
                .params(columnsOf(request, question))
                .update();
    }

    void keepReport(UUID request, String report) {
        jdbc.sql("update erasure set report = ? where id = ?")
                .params(report, request)
                .update();
    }

    /** Gives some requests a batch of their own. */
    void split(ErasureBatch batch, Collection<UUID> requests) {
        jdbc.sql("update erasure set batch_id = :batch where id = any (:ids)")
                .params(Map.of("batch", create(batch.immediate(), false), "ids", requests.toArray(UUID[]::new)))
                .update();
    }

    /** Forgets what the batch has found, as it was found for other requests too. */
    void restart(ErasureBatch batch) {
        jdbc.sql("delete from erasure_table where batch_id = ?")
                .param(batch.id())
                .update();
        jdbc.sql("update erasure set linked = null, linked_count = 0 where batch_id = ?")
                .param(batch.id())
                .update();
        advance(batch, ErasureBatch.Stage.LINKING, true);
    }

    void remove(ErasureBatch batch) {
        jdbc.sql("delete from erasure_batch where id = ?").param(batch.id()).update();
    }

    private UUID create(boolean immediate, boolean dryRun) {
        UUID id = UUID.randomUUID();
        jdbc.sql("insert into erasure_batch (id, immediate, dry_run) values (?, ?, ?)")
                .params(id, immediate, dryRun)
                .update();
        return id;
    }

    private static Map<String, Object> columnsOf(UUID request, ConfirmationQuestion question) {
        return Map.of(
                "id", request,
                "doubts", question.sentences().toArray(String[]::new),
                "keys", question.doubts().stream().map(Confirmations::stored).toArray(String[]::new));
    }
}
