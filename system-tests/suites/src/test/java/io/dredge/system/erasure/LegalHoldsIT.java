package io.dredge.system.erasure;

import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.dredge.harness.Api;
import io.dredge.harness.Checkout;
import io.dredge.harness.IcebergRows;
import io.dredge.harness.Installation;
import io.dredge.harness.LocalIO;
import io.dredge.harness.LocalTableFiles;
import io.dredge.harness.Shared;
import io.dredge.store.job.JobOrigin;
import io.dredge.store.job.JobQueue;
import io.dredge.worker.cleanup.CleanupSweep;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.sql.DataSource;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** What a hold stops in Dredge's own catalog. The formats' contract has what it stops in every format. */
class LegalHoldsIT {
    private static final Map<String, Object> EXPIRE_ALL = Map.of("olderThan", "0s", "retainLast", 1);
    private static final Map<String, Object> DROP_ALL = Map.of("column", "day", "olderThan", "1d");

    private final Installation dredge = Shared.dredge();
    private final Api api = dredge.api();
    private final RESTCatalog catalog = dredge.newCatalog(Map.of("io-impl", LocalIO.class.getName()));
    private final TableIdentifier name = TableIdentifier.of(dredge.newNamespace(), "orders");
    private final String id = "lake." + name;
    private final Table table = create();

    @Test
    void writersGoOnButCannotDropTheTableOrItsSnapshots() {
        String first = ((HasTableOperations) table)
                .operations()
                .current()
                .previousFiles()
                .get(0)
                .file();
        String hold = place();

        IcebergRows.append(table, List.of(IcebergRows.of(table, LocalDate.of(2021, 1, 1))));
        assertThatThrownBy(() -> catalog.dropTable(name, true)).hasMessageContaining("legal hold");
        assertThatThrownBy(() -> catalog.dropTable(name, false)).hasMessageContaining("legal hold");
        assertThatThrownBy(() ->
                        table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit())
                .hasMessageContaining("legal hold");
        assertThatThrownBy(() -> catalog.registerTable(name, first, true)).hasMessageContaining("legal hold");
        assertThat(catalog.loadTable(name).snapshots()).hasSize(4);

        api.send("DELETE", hold, null).ok();
        assertThat(catalog.dropTable(name, false)).isTrue();
    }

    @Test
    void aJobThatWasQueuedBeforeItDestroysNothing() {
        UUID key = key();
        place();
        JobQueue queue = Shared.get().standalone().context().getBean(JobQueue.class);

        Map.of("expire-snapshots", EXPIRE_ALL, "drop-old-rows", DROP_ALL)
                .forEach((type, options) -> assertStopped(queue.submit(key, type, options, false, JobOrigin.SCHEDULER)
                        .toString()));
    }

    @Test
    void aJobThatIsAboutToCommitDestroysNothing() throws SQLException {
        String job;
        try (Connection gate = Shared.get()
                        .standalone()
                        .context()
                        .getBean(DataSource.class)
                        .getConnection();
                Statement statement = gate.createStatement()) {
            gate.setAutoCommit(false);
            // The coordinator records a commit here before it tries to land it.
            statement.execute("lock table pending_commit in share mode");
            job = api.submit(id, "drop-old-rows", DROP_ALL, false);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> Shared.database()
                            .sql(
                                    "select exists (select from pg_locks where relation = 'pending_commit'::regclass and not granted"
                                            + " and pid in (select pid from pg_stat_activity where query like 'insert%'))")
                            .query(Boolean.class)
                            .single());
            place();
            gate.rollback();
        }

        assertStopped(job);
    }

    @Test
    void theScheduleSaysWhyExpiryWaits() {
        api.put("/policies/" + id, Map.of("expire-snapshots", EXPIRE_ALL));
        place();

        assertThat(api.get("/tables/" + id + "/health?fresh=true").get("maintenance"))
                .filteredOn(decision -> decision.get("state").asString().equals("blocked"))
                .allSatisfy(decision ->
                        assertThat(decision.get("reason").asString()).contains("legal hold"))
                .extracting(decision -> decision.get("job").asString())
                .containsExactly("expire-snapshots", "remove-orphans");
    }

    @Test
    void aHeldTableThatAnEarlierVersionLetBeDroppedIsPurgedOnlyAfterTheRelease() {
        UUID key = key();
        String hold = place();
        Shared.database()
                .sql(
                        "update managed_table set dropped_at = now(), kept_until = now(), purge_requested = true where key = ?")
                .param(key)
                .update();
        CleanupSweep sweep = Shared.get().standalone().context().getBean(CleanupSweep.class);

        sweep.queueDueJobs();
        assertThat(Shared.database()
                        .sql("select id from job where table_key = ?")
                        .param(key)
                        .query()
                        .listOfRows())
                .isEmpty();

        api.send("DELETE", hold, null).ok();
        sweep.queueDueJobs();
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(
                        () -> assertThat(LocalTableFiles.path(table.location())).doesNotExist());
    }

    private void assertStopped(String job) {
        assertThat(api.awaitJob(job).at("/error/code").asString("")).isEqualTo("legal_hold");
        assertThat(IcebergRows.read(table)).hasSize(3);
        assertThat(table.snapshots()).hasSize(3);
    }

    /** Gives the hold's path. */
    private String place() {
        String holds = "/tables/" + id + "/holds";
        return holds + "/"
                + api.post(holds, Map.of("reason", "Case 17")).get("id").asString();
    }

    private UUID key() {
        return Shared.database()
                .sql("select key from managed_table where id = ?")
                .param(id)
                .query(UUID.class)
                .single();
    }

    /** Three commits, each of one old row. */
    private Table create() {
        Table made = catalog.buildTable(name, new Schema(required(1, "day", Types.DateType.get())))
                .withLocation("file://" + Checkout.scratch("orders"))
                .create();
        for (int day = 1; day <= 3; day++) {
            IcebergRows.append(made, List.of(IcebergRows.of(made, LocalDate.of(2020, 1, day))));
        }
        return made;
    }
}
