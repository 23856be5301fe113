package io.dredge.api.erasure;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.store.Secrets;
import io.dredge.store.erasure.AffectedFile;
import io.dredge.store.erasure.ErasureSource;
import io.dredge.store.erasure.ErasureStatus;
import io.dredge.store.erasure.TableProgress;
import io.dredge.store.erasure.TableReport;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** Reads requests, with their tables' progress as of the same moment. */
@Component
public class ErasureViews {
    private static final JsonMapper JSON = new JsonMapper();
    private static final String REQUESTS = """
            select id, status, doubts, dry_run, immediate, source, requested_by, counts, types, linked_count, batch_id,
                report, created_at, not_before, start_by, deadline, finished_at, watch_until,
                exists (select from erasure_return where erasure_id = e.id) as returned,
                (select id from erasure_repeat join erasure r using (id)
                    where original = e.id and r.status <> 'CANCELLED' limit 1) as repeated_as
            from erasure e
            """;

    private final JdbcClient jdbc;
    private final Secrets secrets;
    private final Clock clock;
    private final TransactionTemplate snapshot;

    ErasureViews(JdbcClient jdbc, Secrets secrets, Clock clock, PlatformTransactionManager transactions) {
        this.jdbc = jdbc;
        this.secrets = secrets;
        this.clock = clock;
        snapshot = new TransactionTemplate(transactions);
        snapshot.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
    }

    public ErasureView require(String id) {
        if (!id.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")) {
            // Whatever was sent in its place may be an identifier.
            throw new DredgeException(ErrorCode.ERASURE_NOT_FOUND, "There is no such erasure: its id is a UUID");
        }
        return require(UUID.fromString(id));
    }

    public ErasureView require(UUID id) {
        return read("where id = :id", Map.of("id", id), true).stream()
                .findFirst()
                .orElseThrow(
                        () -> new DredgeException(ErrorCode.ERASURE_NOT_FOUND, "There is no erasure '" + id + "'"));
    }

    public List<ErasureView> newest(@Nullable ErasureStatus status, int limit, long offset) {
        return read(
                "where :status in ('', status) order by created_at desc, id limit :limit offset :offset",
                Map.of("status", status == null ? "" : status.name(), "limit", limit, "offset", offset),
                false);
    }

    public Optional<String> receipt(UUID id) {
        return jdbc.sql("select receipt from erasure where id = ? and receipt is not null")
                .param(id)
                .query(String.class)
                .optional();
    }

    private List<ErasureView> read(String condition, Map<String, ?> parameters, boolean withTables) {
        Map<UUID, List<TableProgress>> batches = new HashMap<>();
        return Optional.ofNullable(snapshot.execute(status -> jdbc.sql(REQUESTS + condition)
                        .params(parameters)
                        .query((row, number) -> view(row, batches, withTables))
                        .list()))
                .orElseThrow();
    }

    private ErasureView view(ResultSet row, Map<UUID, List<TableProgress>> batches, boolean withTables)
            throws SQLException {
        UUID id = row.getObject("id", UUID.class);
        ErasureStatus status = ErasureStatus.valueOf(row.getString("status"));
        List<String> doubts = texts(row, "doubts");
        List<TableReport> tables = tables(row, batches);
        Instant deadline = row.getTimestamp("deadline").toInstant();
        Instant finished = instant(row.getTimestamp("finished_at"));
        List<ErasureView.Return> returns = row.getBoolean("returned") ? returns(id) : List.of();
        UUID repeatedAs = row.getObject("repeated_as", UUID.class);
        return new ErasureView(
                id,
                status,
                status == ErasureStatus.BLOCKED
                        ? reason(doubts, tables, row.getObject("batch_id") == null)
                        : awaitedJob(row, batches),
                doubts,
                row.getBoolean("dry_run"),
                row.getBoolean("immediate"),
                ErasureSource.valueOf(row.getString("source")),
                row.getString("requested_by"),
                JSON.readValue(row.getString("counts"), new TypeReference<>() {}),
                row.getInt("linked_count"),
                row.getTimestamp("created_at").toInstant(),
                row.getTimestamp("not_before").toInstant(),
                row.getTimestamp("start_by").toInstant(),
                deadline,
                status != ErasureStatus.CANCELLED && deadline.isBefore(finished == null ? clock.instant() : finished),
                finished,
                instant(row.getTimestamp("watch_until")),
                tables.stream().mapToLong(table -> table.found().rows()).sum(),
                tables.stream().mapToLong(TableReport::rowsRemoved).sum(),
                TableReport.notErasedIn(tables),
                withTables ? files(row, batches) : null,
                withTables ? tables : null,
                returns,
                repeatedAs,
                returns.isEmpty() || repeatedAs != null
                        ? null
                        : "The person has come back. Erase them again with POST /api/v1/erasures/" + id + "/repeat");
    }

    private List<TableReport> tables(ResultSet row, Map<UUID, List<TableProgress>> batches) throws SQLException {
        UUID batch = row.getObject("batch_id", UUID.class);
        if (batch == null) {
            String report = row.getString("report");
            return report == null ? List.of() : JSON.readValue(report, new TypeReference<>() {});
        }
        UUID id = row.getObject("id", UUID.class);
        List<String> types = texts(row, "types");
        return batches.computeIfAbsent(batch, this::progress).stream()
                .filter(table -> table.concerns(types))
                .map(table -> table.reportFor(id))
                .sorted(Comparator.comparing(TableReport::table))
                .toList();
    }

    private List<AffectedFile> files(ResultSet row, Map<UUID, List<TableProgress>> batches) throws SQLException {
        UUID batch = row.getObject("batch_id", UUID.class);
        if (batch == null) {
            return jdbc.sql("select files from erasure where id = ? and files is not null")
                    .param(row.getObject("id", UUID.class))
                    .query((stored, number) -> List.of(secrets.openJson(stored.getBytes(1), AffectedFile[].class)))
                    .optional()
                    .orElse(List.of());
        }
        List<String> types = texts(row, "types");
        return batches.computeIfAbsent(batch, this::progress).stream()
                .filter(table -> table.declaration.declaresAny(types) && table.step == TableProgress.Step.CHECKING)
                .flatMap(table -> table.awaited.stream())
                .toList();
    }

    /** Why a request goes on although its tables are done. */
    private @Nullable String awaitedJob(ResultSet row, Map<UUID, List<TableProgress>> batches) throws SQLException {
        UUID batch = row.getObject("batch_id", UUID.class);
        if (batch == null) {
            return null;
        }
        List<String> types = texts(row, "types");
        List<TableProgress> own = batches.computeIfAbsent(batch, this::progress).stream()
                .filter(table -> table.concerns(types))
                .toList();
        if (own.stream().anyMatch(table -> table.step != TableProgress.Step.DONE)) {
            return null;
        }
        return own.stream()
                .flatMap(table -> Stream.ofNullable(table.awaitedJob))
                .findFirst()
                .map(job -> "The options of the job " + job
                        + " name someone who is being erased: wait for the job to end, or cancel it")
                .orElse(null);
    }

    private List<TableProgress> progress(UUID batch) {
        return jdbc.sql("select progress from erasure_table where batch_id = ?")
                .param(batch)
                .query((row, number) -> secrets.openJson(row.getBytes(1), TableProgress.class))
                .list();
    }

    private List<ErasureView.Return> returns(UUID id) {
        return jdbc.sql(
                        "select t.id as table, rows, found_at from erasure_return join managed_table t on key = table_key"
                                + " where erasure_id = ? order by found_at")
                .param(id)
                .query(ErasureView.Return.class)
                .list();
    }

    private static String reason(List<String> doubts, List<TableReport> tables, boolean cancellable) {
        String answer =
                cancellable ? ": confirm the request, or cancel it" : ": confirm the request to erase those rows too";
        String reason = Stream.concat(
                        doubts.stream().limit(1).map(doubt -> doubt + answer),
                        tables.stream()
                                .filter(table -> table.obstacle() != null)
                                .map(table -> table.table() + ": " + table.obstacle()))
                .collect(Collectors.joining(". "));
        return reason.isEmpty() ? "The obstacle has just cleared" : reason;
    }

    private static List<String> texts(ResultSet row, String column) throws SQLException {
        return List.of((String[]) row.getArray(column).getArray());
    }

    private static @Nullable Instant instant(@Nullable Timestamp time) {
        return time == null ? null : time.toInstant();
    }
}
