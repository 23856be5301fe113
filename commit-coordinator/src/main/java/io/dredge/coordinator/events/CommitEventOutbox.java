package io.dredge.coordinator.events;

import io.dredge.coordinator.CoordinatorProperties;
import io.dredge.service.events.CommitEvent;
import io.dredge.service.events.KafkaTopics;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Takes commit events inside the commit's transaction, and sends them to Kafka afterwards. */
@Component
public class CommitEventOutbox {
    private static final Logger LOG = LoggerFactory.getLogger(CommitEventOutbox.class);
    private static final int BATCH = 500;
    private static final long SEND_SECONDS = 5;

    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;
    private final KafkaTemplate<String, String> kafka;
    private final Duration keepChanges;
    private final AtomicBoolean stalled = new AtomicBoolean();

    private record Entry(long id, String tableKey, String event) {}

    CommitEventOutbox(
            JdbcClient jdbc,
            TransactionTemplate transactions,
            KafkaTemplate<String, String> kafka,
            MeterRegistry metrics,
            CoordinatorProperties settings) {
        keepChanges = settings.keepChanges();
        this.jdbc = jdbc;
        this.transactions = transactions;
        this.kafka = kafka;
        metrics.gauge("dredge.commit.outbox", this, CommitEventOutbox::size);
    }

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
                .param(events.stream().map(CommitEvent::toJson).toArray(String[]::new))
                .update();
    }

    @Scheduled(initialDelay = 10, fixedDelay = 60, timeUnit = TimeUnit.MINUTES)
    void forgetOldChanges() {
        jdbc.sql("delete from table_change where at < now() - ? * interval '1 second'")
                .param(keepChanges.toSeconds())
                .update();
    }

    @Scheduled(fixedDelay = 250)
    void relay() {
        try {
            int sent;
            do {
                sent = transactions.execute(status -> sendBatch());
            } while (sent == BATCH);
        } catch (RuntimeException e) {
            stall(e);
        }
    }

    private int sendBatch() {
        if (!jdbc.sql(
                        "select exists (select from commit_outbox) and pg_try_advisory_xact_lock(hashtext('dredge.outbox'))")
                .query(Boolean.class)
                .single()) {
            return 0;
        }
        List<Entry> left = new ArrayList<>(jdbc.sql("select * from commit_outbox order by id limit " + BATCH)
                .query((row, number) ->
                        new Entry(row.getLong("id"), row.getString("table_key"), row.getString("event")))
                .list());
        List<Long> sent = new ArrayList<>();
        try {
            while (!left.isEmpty()) {
                // One event for each table at a time, so that a failed send is never overtaken.
                Set<String> tables = new HashSet<>();
                List<Entry> round = left.stream()
                        .filter(entry -> tables.add(entry.tableKey()))
                        .toList();
                CompletableFuture.allOf(round.stream()
                                .map(entry -> kafka.send(KafkaTopics.COMMITS, entry.tableKey(), entry.event()))
                                .toArray(CompletableFuture[]::new))
                        .orTimeout(SEND_SECONDS, TimeUnit.SECONDS)
                        .join();
                round.forEach(entry -> sent.add(entry.id()));
                left.removeAll(Set.copyOf(round));
            }
            stalled.set(false);
        } catch (RuntimeException e) {
            stall(e);
        }
        return jdbc.sql("delete from commit_outbox where id = any(?)")
                .param(sent.stream().mapToLong(id -> id).toArray())
                .update();
    }

    private void stall(RuntimeException cause) {
        if (!stalled.getAndSet(true)) {
            LOG.warn("Commit events wait in the outbox: {}", cause.toString());
        }
    }

    private double size() {
        return jdbc.sql("select count(*) from commit_outbox").query(Long.class).single();
    }
}
