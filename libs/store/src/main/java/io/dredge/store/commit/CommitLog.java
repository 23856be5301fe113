package io.dredge.store.commit;

import io.dredge.core.history.Version;
import io.dredge.store.Json;
import io.dredge.store.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Each table's commit events: in the outbox until Kafka has them, and as the record of who changed the table. */
@Component
public record CommitLog(JdbcClient jdbc, ApplicationEventPublisher listeners) {
    /** A Spring event: the outbox has new entries. */
    public record Added() {}

    public record Unsent(long id, String tableKey, String event) {}

    /** @param versions those that it added; none for a change of schema, properties or refs */
    public record Logged(
            long sequence,
            Instant at,
            String by,
            CommitEvent.Kind kind,
            List<String> versions,
            @Nullable UUID job) {}

    /** The caller holds the table's row, which puts each table's entries in order. */
    public void add(List<CommitEvent> events) {
        jdbc.sql("""
                        with queued as (
                            insert into commit_outbox (table_key, event)
                            select (event::jsonb ->> 'tableKey')::uuid, event from unnest(?::text[]) event
                            returning table_key, event::jsonb)
                        insert into table_change (table_key, sequence, kind, added, job, author)
                        select table_key, (event ->> 'sequence')::bigint, event ->> 'kind',
                               array(select jsonb_array_elements_text(event -> 'added')),
                               (event ->> 'job')::uuid, event ->> 'by'
                        from queued""")
                .param(events.stream().map(Json::write).toArray(String[]::new))
                .update();
        listeners.publishEvent(new Added());
    }

    /** The oldest events in the outbox, or none while another transaction is sending. It needs a transaction. */
    public List<Unsent> takeUnsent(int limit) {
        boolean taken = jdbc.sql(
                        "select exists (select from commit_outbox) and pg_try_advisory_xact_lock(hashtext('dredge.outbox'))")
                .query(Boolean.class)
                .single();
        return !taken
                ? List.of()
                : jdbc.sql("select * from commit_outbox order by id limit " + limit)
                        .query((row, number) ->
                                new Unsent(row.getLong("id"), row.getString("table_key"), row.getString("event")))
                        .list();
    }

    public int removeSent(List<Unsent> sent) {
        return jdbc.sql("delete from commit_outbox where id = any(?)")
                .param(sent.stream().mapToLong(Unsent::id).toArray())
                .update();
    }

    public long countUnsent() {
        return jdbc.sql("select count(*) from commit_outbox").query(Long.class).single();
    }

    public List<Logged> newest(UUID table, int limit, long offset) {
        return jdbc.sql("select * from table_change where table_key = ? order by sequence desc limit ? offset ?")
                .params(table, limit, offset)
                .query((row, number) -> new Logged(
                        row.getLong("sequence"),
                        row.getTimestamp("at").toInstant(),
                        row.getString("author"),
                        CommitEvent.Kind.valueOf(row.getString("kind")),
                        Sql.texts(row, "added"),
                        row.getObject("job", UUID.class)))
                .list();
    }

    /** Whose token added each version. */
    public Map<String, String> authors(UUID table, List<Version> versions) {
        return jdbc.sql(
                        "select unnest(added), author from table_change where table_key = ? and added && ?::text[] order by sequence")
                .param(table)
                .param(versions.stream().map(Version::version).toArray(String[]::new))
                .query(Sql.map(String.class, String.class));
    }

    public void forgetOlderThan(Duration age) {
        jdbc.sql("delete from table_change where at < now() - ? * interval '1 second'")
                .param(age.toSeconds())
                .update();
    }
}
