package io.dredge.api.audit;

import io.dredge.store.audit.AuditTrail;
import java.time.OffsetDateTime;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Notes a change before it is made, so that the trail gets an entry even if this process dies before it can answer. */
@Component
class PendingAuditEntries {
    /** No request runs for this long. */
    private static final String LOST = "at < now() - interval '1 hour'";

    private final JdbcClient jdbc;
    private final TransactionTemplate transaction;
    private final AuditTrail trail;

    private record Change(String actor, String action, String subject, OffsetDateTime at) {}

    PendingAuditEntries(JdbcClient jdbc, TransactionTemplate transaction, AuditTrail trail) {
        this.jdbc = jdbc;
        this.transaction = transaction;
        this.trail = trail;
    }

    UUID begin(String actor, String action, String subject) {
        UUID id = UUID.randomUUID();
        jdbc.sql("insert into audit_open (id, actor, action, subject) values (?, ?, ?, ?)")
                .params(id, actor, action, subject)
                .update();
        return id;
    }

    /** @param entry records the outcome, if there is one to record */
    void end(UUID id, Consumer<AuditTrail> entry) {
        transaction.executeWithoutResult(status -> {
            jdbc.sql("delete from audit_open where id = ?").param(id).update();
            entry.accept(trail);
        });
    }

    @Scheduled(initialDelayString = "10s", fixedDelayString = "10s")
    void recordLost() {
        transaction.executeWithoutResult(status -> jdbc.sql(
                        "delete from audit_open where " + LOST + " returning actor, action, subject, at")
                .query(Change.class)
                .list()
                .forEach(lost -> trail.record(
                        lost.actor(),
                        lost.action(),
                        lost.subject(),
                        Map.of(
                                "status",
                                "unknown",
                                "begun",
                                lost.at().toInstant().toString()))));
    }
}
