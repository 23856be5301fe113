package io.dredge.worker.erasure;

import io.dredge.store.Secrets;
import io.dredge.store.audit.AuditEntry;
import io.dredge.store.audit.AuditTrail;
import io.dredge.store.erasure.AffectedFile;
import io.dredge.store.erasure.ErasureProperties;
import io.dredge.store.erasure.IdentityVault;
import io.dredge.store.erasure.NamedIdentity;
import io.dredge.store.erasure.ReceiptSigner;
import io.dredge.store.erasure.SigningKeys;
import io.dredge.store.erasure.TableReport;
import io.dredge.worker.erasure.TableProgressStore.Row;
import java.security.KeyPair;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Ends requests: in one transaction it signs the receipt, destroys the identities and starts the watch. */
@Component
record ErasureCompleter(
        JdbcClient jdbc,
        IdentityVault vault,
        Secrets secrets,
        SigningKeys keys,
        AuditTrail audit,
        ReceiptCaveats outside,
        ReappearanceMonitor watch,
        ErasureProperties properties,
        Clock clock) {
    private static final JsonMapper JSON = new JsonMapper();

    /**
     * @param identities how many of each type the request named
     * @param sharedLinksSkipped linked identities that other people have too, and that were not followed
     * @param notErased where the person was found and can still be read, each with its table
     * @param audit the trail's entry for the completion, which vouches for all entries before it
     */
    record Receipt(
            UUID id,
            Instant receivedAt,
            Instant deadline,
            Instant completedAt,
            JsonNode identities,
            int linkedIdentities,
            int sharedLinksSkipped,
            long rowsRemoved,
            List<String> notErased,
            List<TableReport> tables,
            ReceiptCaveats.Statement outsideReach,
            AuditEntry.Link audit) {}

    /** @param earlier what was found before the request waited for its confirmation */
    private record Request(
            UUID id,
            Instant createdAt,
            Instant deadline,
            String counts,
            int linked,
            int skipped,
            List<NamedIdentity> identities,
            List<EarlierSearch> earlier) {}

    /** The report of a request that is to wait for its confirmation, or to be searched for again. */
    String interimReport(UUID request, List<Row> rows) {
        return jdbc.sql("select report from erasure where id = ?")
                .param(request)
                .query((row, number) -> EarlierSearch.write(request, rows, EarlierSearch.read(row.getString(1))))
                .single();
    }

    void completeDryRun(ErasureBatch batch, List<Row> rows) {
        UUID request = jdbc.sql("select id from erasure where batch_id = ?")
                .param(batch.id())
                .query(UUID.class)
                .single();
        List<AffectedFile> files =
                rows.stream().flatMap(row -> row.progress().preview.stream()).toList();
        jdbc.sql("update erasure set status = 'COMPLETED', identities = null, linked = null, batch_id = null,"
                        + " doubt_keys = '{}', report = ?, files = ?, finished_at = ? where id = ?")
                .params(
                        JSON.writeValueAsString(reports(request, rows)),
                        secrets.sealJson(files),
                        Timestamp.from(clock.instant()),
                        request)
                .update();
    }

    void complete(ErasureBatch batch, List<String> types, List<Row> rows) {
        List<Request> requests = jdbc.sql("select * from erasure where batch_id = :batch and types = :types::text[]"
                        + " order by created_at for no key update")
                .params(Map.of("batch", batch.id(), "types", types.toArray(String[]::new)))
                .query(this::request)
                .list();
        ReceiptCaveats.Statement statement = outside.beyond(
                rows.stream().filter(row -> !row.progress().abandoned).toList());
        KeyPair signer = keys.forReceipts();
        boolean watched = !properties.watchPeriod().isZero();
        if (watched) {
            rows.forEach(row -> watch.resumeFrom(row.table(), row.progress()));
        }
        for (Request request : requests) {
            Instant now = clock.instant();
            List<TableReport> tables = EarlierSearch.reports(request.id(), Set.copyOf(types), rows, request.earlier());
            List<String> notErased = TableReport.notErasedIn(tables);
            long removed = tables.stream().mapToLong(TableReport::rowsRemoved).sum();
            AuditEntry entry = audit.record(
                    AuditTrail.DREDGE,
                    "erasure.completed",
                    request.id().toString(),
                    Map.of(
                            "batch",
                            batch.id(),
                            "tables",
                            tables.size(),
                            "rowsRemoved",
                            removed,
                            "notErased",
                            notErased.size()));
            Receipt receipt = new Receipt(
                    request.id(),
                    request.createdAt(),
                    request.deadline(),
                    now,
                    JSON.readTree(request.counts()),
                    request.linked(),
                    request.skipped(),
                    removed,
                    notErased,
                    tables,
                    statement,
                    entry.link());
            jdbc.sql("""
                            update erasure set status = 'COMPLETED', identities = null, linked = null, batch_id = null,
                                shared_links = null, skipped_links = null, doubts = '{}', doubt_keys = '{}', confirmed_keys = '{}',
                                report = ?, receipt = ?, hashes = ?, finished_at = ?, watch_until = ?
                            where id = ?""")
                    .params(JSON.writeValueAsString(tables), ReceiptSigner.sign(receipt, signer))
                    .param(watched ? vault.sealHashes(request.identities()) : null)
                    .params(Timestamp.from(now), Timestamp.from(now.plus(properties.watchPeriod())), request.id())
                    .update();
        }
    }

    private static List<TableReport> reports(UUID request, List<Row> rows) {
        return rows.stream().map(row -> row.progress().reportFor(request)).toList();
    }

    private Request request(ResultSet row, int number) throws SQLException {
        List<NamedIdentity> identities = vault.open(row.getBytes("identities"));
        identities.addAll(vault.open(row.getBytes("linked")));
        return new Request(
                row.getObject("id", UUID.class),
                row.getTimestamp("created_at").toInstant(),
                row.getTimestamp("deadline").toInstant(),
                row.getString("counts"),
                row.getInt("linked_count"),
                vault.open(row.getBytes("skipped_links")).size(),
                identities,
                EarlierSearch.read(row.getString("report")));
    }
}
