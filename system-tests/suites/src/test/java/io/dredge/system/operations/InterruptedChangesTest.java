package io.dredge.system.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.api.jobs.TableChanges;
import io.dredge.core.job.JobType;
import io.dredge.core.table.TableRef;
import io.dredge.harness.Api;
import io.dredge.harness.Shared;
import io.dredge.store.job.JobQueue;
import io.dredge.store.table.TableDirectory;
import io.dredge.system.delta.StageGate;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The changes that the API hands to a worker, when no worker takes them or the worker dies. */
class InterruptedChangesTest {
    private static final String JOBS =
            "job where table_key = (select key from managed_table where id = ?) and type = ?";

    private final Orders orders = new Orders(2);
    private final String first = orders.append("eu", 1);
    private final String second = orders.append("eu", 2);

    @Test
    void aRollbackThatHadCommittedIsNotAppliedAgain() throws SQLException {
        CompletableFuture<Api.Answer> rollback;
        byte[] plan;
        try (StageGate committing = new StageGate(orders.id, "rolling back")) {
            rollback = CompletableFuture.supplyAsync(this::rollBack);
            committing.awaitReached();
            plan = Shared.database()
                    .sql("select plan from " + JOBS)
                    .params(orders.id, "rollback")
                    .query(byte[].class)
                    .single();
        }
        rollback.join().ok();
        orders.table.refresh();
        orders.append("eu", 3);

        assertThat(resume("rollback", plan).get("status").asString()).isEqualTo("succeeded");
        assertThat(orders.ids()).containsExactly(1, 3);
    }

    @Test
    void aRollbackThatHadNotCommittedGoesOnUnlessTheTableHasChanged() {
        rollBack().ok();
        orders.table.refresh();
        orders.table
                .manageSnapshots()
                .setCurrentSnapshot(Long.parseLong(second))
                .commit();

        assertThat(resume("rollback", null).get("status").asString()).isEqualTo("succeeded");
        assertThat(orders.ids()).containsExactly(1);

        orders.table.refresh();
        orders.append("eu", 3);
        assertThat(resume("rollback", null).at("/error/detail").asString()).contains("the table has changed since");
        assertThat(orders.ids()).containsExactly(1, 3);
    }

    @Test
    void aChangeWhoseEndWasNotStoredIsNotReportedAsUndone() {
        String key = Shared.database()
                .sql("select key from managed_table where id = ?")
                .param(orders.id)
                .query(String.class)
                .single();
        Shared.database().sql("""
                create function lose_end() returns trigger language plpgsql as $$ begin
                    raise connection_failure;
                end $$;
                create trigger lose_end before update of status on job for each row
                when (new.table_key = '%s' and new.status = 'SUCCEEDED' and new.attempt = 1)
                execute function lose_end()""".formatted(key)).update();

        rollBack().ok();
        assertThat(orders.ids()).containsExactly(1);

        orders.send("PUT", "/refs/q1", Map.of("type", "tag"));
        assertThat(orders.api.get("/jobs?table=" + orders.id).findValuesAsString("code"))
                .containsExactly("commit_unknown");
    }

    @Test
    void anAlterationIsNeverRepeated() {
        orders.send("PUT", "/refs/q1", Map.of("type", "tag")).ok();
        orders.table.refresh();
        orders.table.manageSnapshots().removeTag("q1").commit();

        assertThat(resume("alter-table", null).at("/error/code").asString()).isEqualTo("commit_unknown");
        assertThat(orders.get("/refs").findValuesAsString("name")).containsExactly("main");
    }

    @Test
    void aJobThatDoesNotStartInTimeFailsForGood() {
        var services = Shared.get().standalone().context();
        TableChanges changes = services.getBean(TableChanges.class);
        TableRef table = services.getBean(TableDirectory.class).require(orders.id);
        // A job whose lease goes on keeps the workers from starting others on its table.
        Shared.database().sql("""
                        insert into job (id, table_key, type, dry_run, origin, status, not_before)
                        values (gen_random_uuid(), ?, 'remove-orphans', false, 'REQUEST', 'RUNNING', now() + interval '1 hour')""").param(table.key()).update();
        try {
            assertThatThrownBy(() -> changes.run(table, JobType.TAG, Map.of(), Duration.ZERO, Map.class))
                    .hasMessageContaining("nothing was changed");
            assertThatThrownBy(() -> changes.run(table, JobType.ROLLBACK, Map.of(), Duration.ZERO, Map.class))
                    .hasMessageContaining("A job has been running");
        } finally {
            Shared.database()
                    .sql("delete from " + JOBS)
                    .params(orders.id, "remove-orphans")
                    .update();
        }

        assertThat(orders.api.get("/jobs?table=" + orders.id).get("items").findValuesAsString("status"))
                .containsExactly("failed", "failed");
    }

    private Api.Answer rollBack() {
        return orders.send("POST", "/rollback", Map.of("version", first));
    }

    /** Copies the table's job as one whose worker's lease has run out, and gives the copy once it has ended. */
    private JsonNode resume(String type, byte @Nullable [] plan) {
        String copy = Shared.database()
                .sql("insert into job (id, table_key, type, options, dry_run, origin, status, attempt, plan)"
                        + " select gen_random_uuid(), table_key, type, options, false, origin, 'RUNNING', 1, ?::bytea from "
                        + JOBS + " limit 1 returning id")
                .params(plan, orders.id, type)
                .query(String.class)
                .single();
        Shared.get().standalone().context().publishEvent(new JobQueue.Changed());
        return orders.api.awaitJob(copy);
    }
}
