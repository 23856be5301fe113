package io.dredge.coordinator.queue;

import io.dredge.coordinator.events.CommitEventOutbox;
import io.dredge.core.access.Caller;
import io.dredge.core.commit.JobFence;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.service.events.CommitEvent;
import io.dredge.store.Json;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads tables' rows, and changes them only if nobody else has since. */
@Component
public class ManagedTableStore {
    private static final String NOW = "(extract(epoch from clock_timestamp()) * 1000)::bigint";
    private static final String COLUMNS = "*, " + NOW + " as now";
    private static final long CLAIM_MILLIS = 500;

    private final JdbcClient jdbc;
    private final CommitEventOutbox outbox;

    /** An event, before it has its place in the table's sequence. */
    public record Change(
            CommitEvent.Kind kind,
            @Nullable String version,
            List<String> added,
            @Nullable JobFence fence,
            String by) {
        public static Change of(CommitEvent.Kind kind, Caller by) {
            return new Change(kind, null, List.of(), null, by.name());
        }
    }

    ManagedTableStore(JdbcClient jdbc, CommitEventOutbox outbox) {
        this.jdbc = jdbc;
        this.outbox = outbox;
    }

    public Optional<ManagedTableRow> find(UUID key) {
        return where("key = ?", key).findFirst();
    }

    public ManagedTableRow require(UUID key) {
        return find(key)
                .orElseThrow(() -> new DredgeException(ErrorCode.TABLE_NOT_FOUND, "There is no table with key " + key));
    }

    public Stream<ManagedTableRow> where(String condition, Object... values) {
        return jdbc
                .sql("select " + COLUMNS + " from managed_table where " + condition)
                .params(values)
                .query(ManagedTableStore::row)
                .list()
                .stream();
    }

    /**
     * Records commits and their events in the caller's transaction, unless the row has changed since it was read.
     * Throws {@code FENCED} for the commit of a job's attempt that is no longer the running one.
     */
    public Optional<ManagedTableRow> commit(
            ManagedTableRow base, TableTurns turns, @Nullable String metadataLocation, List<Change> changes) {
        Optional<ManagedTableRow> stored = jdbc.sql("""
                        update managed_table
                        set metadata_location = ?, turns = ?::jsonb, revision = revision + 1,
                            commit_count = commit_count + ?, committed_at = now()
                        where key = ? and revision = ? returning\s""" + COLUMNS)
                .param(metadataLocation)
                .params(Json.write(turns), changes.size(), base.key(), base.revision())
                .query(ManagedTableStore::row)
                .optional();
        if (stored.isPresent()) {
            announce(base.key(), base.commitCount() + 1, changes);
        }
        return stored;
    }

    /** Records a change that the caller's transaction has made to the row itself, such as a rename. */
    public void changed(UUID key, Change change) {
        long sequence = jdbc.sql("""
                        update managed_table set revision = revision + 1, commit_count = commit_count + 1
                        where key = ? returning commit_count""").param(key).query(Long.class).single();
        announce(key, sequence, List.of(change));
    }

    /** Turns are a courtesy, not a safeguard, so their changes do not wait for the disk. */
    Optional<ManagedTableRow> setTurns(ManagedTableRow base, TableTurns turns, int conflicts) {
        return jdbc.sql("""
                        update managed_table
                        set turns = ?::jsonb, revision = revision + 1, conflict_count = conflict_count + ?
                        where key = ? and revision = ?
                        returning set_config('synchronous_commit', 'off', true),\s""" + COLUMNS)
                .params(Json.write(turns), conflicts, base.key(), base.revision())
                .query(ManagedTableStore::row)
                .optional();
    }

    /** Tells the other coordinators of a wait, unless a longer one is known. */
    void claim(UUID key, long ticket) {
        jdbc.sql("update managed_table set claim_ticket = :ticket, claim_until = " + NOW + " + " + CLAIM_MILLIS
                        + " where key = :key and (claim_ticket > :ticket or claim_until < " + NOW
                        + " + case when claim_ticket = :ticket then " + CLAIM_MILLIS / 2 + " else 0 end)"
                        + " returning set_config('synchronous_commit', 'off', true)")
                .param("ticket", ticket)
                .param("key", key)
                .query()
                .listOfRows();
    }

    void withdraw(UUID key, long ticket) {
        jdbc.sql("""
                        update managed_table set claim_until = 0 where key = ? and claim_ticket = ?
                        returning set_config('synchronous_commit', 'off', true)""").params(key, ticket).query().listOfRows();
    }

    private void announce(UUID key, long firstSequence, List<Change> changes) {
        List<CommitEvent> events = new ArrayList<>();
        for (Change change : changes) {
            JobFence fence = change.fence();
            requireRunning(fence);
            events.add(new CommitEvent(
                    key,
                    firstSequence + events.size(),
                    change.kind(),
                    change.version(),
                    change.added(),
                    fence == null ? null : fence.job(),
                    change.by(),
                    Instant.now()));
        }
        outbox.add(events);
    }

    public void requireRunning(@Nullable JobFence fence) {
        // The lock keeps the next attempt from starting until this transaction has ended.
        if (fence != null
                && jdbc.sql("select 1 from job where id = ? and attempt = ? and status = 'RUNNING' for share")
                        .params(fence.job(), fence.attempt())
                        .query()
                        .listOfRows()
                        .isEmpty()) {
            throw new DredgeException(
                    ErrorCode.FENCED, "This attempt at job " + fence.job() + " is no longer the running one");
        }
    }

    private static ManagedTableRow row(ResultSet row, int number) throws SQLException {
        long now = row.getLong("now");
        return new ManagedTableRow(
                row.getObject("key", UUID.class),
                row.getString("id"),
                row.getString("location"),
                row.getString("metadata_location"),
                row.getObject("dropped_at") != null,
                row.getBoolean("has_retired_files"),
                row.getLong("revision"),
                row.getLong("commit_count"),
                Json.read(row.getString("turns"), TableTurns.class).at(now),
                row.getLong("claim_until") > now ? row.getLong("claim_ticket") : Long.MAX_VALUE,
                now);
    }
}
