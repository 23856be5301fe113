package io.dredge.store.audit;

import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Notes a change before it is made, so that the trail gets an entry even if this process dies before it can answer. */
@Component
public record PendingAuditEntries(JdbcClient jdbc, TransactionTemplate transaction, AuditTrail trail) {
    private record Change(String actor, String action, String subject, Instant at) {}

    public UUID begin(String actor, String action, String subject) {
        UUID id = UUID.randomUUID();
        jdbc.sql("insert into audit_open (id, actor, action, subject) values (?, ?, ?, ?)")
                .params(id, actor, action, subject)
                .update();
        return id;
    }

    /** @param entry records the outcome, if there is one to record */
    public void end(UUID id, Consumer<AuditTrail> entry) {
        transaction.executeWithoutResult(status -> {
            jdbc.sql("delete from audit_open where id = ?").param(id).update();
            entry.accept(trail);
        });
    }

    /** Enters the changes whose requests never ended. No request runs for an hour. */
    public void recordLost() {
        String lost = "delete from audit_open where at < now() - interval '1 hour' returning *";
        transaction.executeWithoutResult(status -> {
            for (Change change : jdbc.sql(lost).query(Change.class).list()) {
                Map<String, String> detail =
                        Map.of("status", "unknown", "begun", change.at().toString());
                trail.record(change.actor(), change.action(), change.subject(), detail);
            }
        });
    }
}
