package io.dredge.system.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dredge.harness.IcebergRows;
import io.dredge.harness.Shared;
import io.dredge.storage.StoredFile;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class RetentionTest {
    private static final String JOB = "drop-old-rows";

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void oldRowsGoByWholeFilesWhereTheyCanAndRowsWithNoTimeStay(int formatVersion) {
        Orders orders = new Orders(formatVersion);
        orders.append("eu", 40, 50);
        orders.append("eu", 2, 29, 30, 15);
        orders.append("us", 0, 60);
        orders.append("us", 1);

        JsonNode plan = orders.api.dryRun(orders.id, JOB, olderThan("30d"));
        assertThat(orders.ids()).hasSize(9);
        JsonNode done = orders.api.run(orders.id, JOB, olderThan("30d"));

        assertThat(orders.ids()).containsExactly(0, 1, 2, 15, 29);
        for (JsonNode result : new JsonNode[] {plan, done}) {
            assertThat(result.get("filesDropped").asInt()).isEqualTo(1);
            assertThat(result.get("rowsInDroppedFiles").asInt()).isEqualTo(2);
            assertThat(result.get("rowsTrimmed").asInt()).isEqualTo(2);
        }

        String version = orders.version();
        orders.api.run(orders.id, JOB, olderThan("30d"));
        assertThat(orders.version()).isEqualTo(version);

        orders.api.run(orders.id, JOB, olderThan("10d"));
        assertThat(orders.ids()).containsExactly(0, 1, 2);

        orders.api.run(orders.id, JOB, olderThan("1h"));
        assertThat(orders.ids()).containsExactly(0);
    }

    @Test
    void thePartitionOfNullsStaysInATableWithoutColumnStatistics() {
        Orders orders = new Orders(2);
        orders.table
                .updateProperties()
                .set("write.metadata.metrics.default", "none")
                .commit();
        orders.table
                .updateSpec()
                .removeField("region")
                .addField(Expressions.day("placed"))
                .commit();
        AppendFiles oneManifest = orders.table.newAppend();
        orders.rows("eu", 0, 1, 40)
                .forEach(row -> oneManifest.appendFile(IcebergRows.write(orders.table, List.of(row))));
        oneManifest.commit();

        orders.api.run(orders.id, JOB, olderThan("30d"));

        assertThat(orders.ids()).containsExactly(0, 1);
    }

    @Test
    void theColumnMustBeATime() {
        Orders orders = new Orders(2);

        assertThat(request(orders, Map.of("column", "id", "olderThan", "1d"))).contains("not a date or a timestamp");
        assertThat(request(orders, Map.of("column", "sent", "olderThan", "1d"))).contains("'sent'");
        assertThat(request(orders, Map.of("column", "placed"))).contains("'olderThan'");
    }

    @Test
    void whatWasWrittenForAFileThatAWriterThenRemovedIsDeleted() throws SQLException {
        Orders orders = new Orders(2);
        DataFile removed = IcebergRows.append(orders.table, orders.rows("eu", 1, 40));
        orders.append("us", 2, 50);

        JsonNode job = runPausedAfterTrimming(
                orders, () -> orders.table.newDelete().deleteFile(removed).commit());

        assertThat(job.at("/result/rowsTrimmed").asInt()).as(job.toString()).isOne();
        assertThat(orders.ids()).containsExactly(2);
        assertThat(dataFolder(orders)).as("two data files and one delete file").hasSize(3);
    }

    @Test
    void aLegalHoldThatComesAfterTheTrimmingKeepsEveryRowAndLeavesNoNewFile() throws SQLException {
        Orders orders = new Orders(2);
        orders.append("eu", 1, 40);
        orders.append("us", 50);
        List<String> files = dataFolder(orders);

        JsonNode job = runPausedAfterTrimming(
                orders, () -> orders.api.post(orders.route + "/holds", Map.of("reason", "Case 17")));

        assertThat(job.at("/error/code").asString("")).isEqualTo("legal_hold");
        assertThat(orders.ids()).containsExactly(1, 40, 50);
        assertThat(dataFolder(orders)).isEqualTo(files);
    }

    /** Acts while the job waits to record its one group of trimmed files, and gives the job once it has ended. */
    private static JsonNode runPausedAfterTrimming(Orders orders, Runnable meanwhile) throws SQLException {
        Shared.database().sql("""
                create or replace function await_gate() returns trigger language plpgsql as $$ begin
                    perform pg_advisory_xact_lock_shared(4711, hashtext(t.id))
                        from job j join managed_table t on t.key = j.table_key where j.id = new.job_id;
                    return new;
                end $$;
                create or replace trigger gate before update on job_group for each row
                execute function await_gate()""").update();
        String job;
        DataSource database = Shared.get().standalone().context().getBean(DataSource.class);
        try (Connection gate = database.getConnection();
                Statement statement = gate.createStatement()) {
            gate.setAutoCommit(false);
            statement.execute("select pg_advisory_xact_lock(4711, hashtext('" + orders.id + "'))");
            job = orders.api.submit(orders.id, JOB, olderThan("30d"), false);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> Shared.database()
                            .sql("select exists (select from pg_locks where locktype = 'advisory' and not granted"
                                    + " and classid = 4711 and objid = hashtext(?)::oid)")
                            .param(orders.id)
                            .query(Boolean.class)
                            .single());
            meanwhile.run();
            gate.rollback();
        }
        return orders.api.awaitJob(job);
    }

    private static List<String> dataFolder(Orders orders) {
        try (Stream<StoredFile> files = Shared.dredge().storage().list(orders.table.location() + "/data")) {
            return files.map(StoredFile::location).sorted().toList();
        }
    }

    private static String request(Orders orders, Map<String, String> options) {
        return orders.send("POST", "/jobs", Map.of("type", JOB, "options", options))
                .detail();
    }

    private static Map<String, String> olderThan(String age) {
        return Map.of("column", "placed", "olderThan", age);
    }
}
