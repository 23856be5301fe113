package io.dredge.system.delta;

import static io.dredge.system.delta.SparkTable.ANY_TWO;
import static io.dredge.system.delta.SparkTable.EVERYTHING_OLD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dredge.harness.Api;
import io.dredge.harness.Checkout;
import io.dredge.harness.DeltaSpark;
import io.dredge.harness.ErasureClient;
import io.dredge.harness.HandwrittenLog;
import io.dredge.harness.Shared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Jobs that are held in mid-flight while a writer, a rollback or another worker steps in. */
class InterruptedJobsIT {
    private final Api api = Shared.dredge().api();
    private final HandwrittenLog log = new HandwrittenLog(Checkout.scratch("log"), Map.of());
    private final SparkTable table =
            new SparkTable(DeltaSpark.connect(Shared.dredge(), log.location()).id(), log.location());

    @Test
    void anErasureThatPlansAgainAfterItsRewritesKeepsEachRowOnce() throws SQLException, IOException {
        String first = log.write("1.parquet", 1, 9);
        log.commit(first, log.write("2.parquet", 2, 9));
        ErasureClient erasures = new ErasureClient(api);
        String type = table.declare("email", "email");
        Path file = log.folder().resolve("1.parquet");
        Path aside = Checkout.scratch("aside").resolve("1.parquet");
        String request;

        try (StageGate planningAgain = new StageGate(table.id(), "planning again")) {
            try (StageGate committing = new StageGate(table.id(), "committing")) {
                request = erasures.submit(type, "p9@example.com");
                committing.awaitReached();
                // The commit must read the changed file again, and a file that is missing makes the job plan again.
                log.commit(first.replace("\"path\"", "\"baseRowId\":0,\"path\""));
                Files.move(file, aside);
            }
            planningAgain.awaitReached();
            Files.move(aside, file);
        }

        erasures.expect(request, "completed");
        assertThat(ids()).containsExactly(1, 2);
        assertThat(table.filesHolding("p9@example.com")).isEmpty();
    }

    @Test
    void aCompactionCountsTheGroupsThatLandedBesideARefusedOne() throws SQLException {
        IntStream.rangeClosed(1, 4).forEach(n -> log.commit(log.write(n + ".parquet", n)));
        String twoFiles = (2 * log.folder().resolve("1.parquet").toFile().length() + 50) + "B";
        String job;

        try (StageGate committing = new StageGate(table.id(), "committing")) {
            job = api.submit(
                    table.id(),
                    "compact",
                    Map.of("minInputFiles", 2, "maxGroupSize", twoFiles, "targetFileSize", twoFiles),
                    false);
            committing.awaitReached();
            log.commit(HandwrittenLog.remove("1.parquet", Instant.now()));
        }

        JsonNode result = api.resultOf(job);
        List<JsonNode> commits = api.get("/tables/" + table.id() + "/versions")
                .get("items")
                .valueStream()
                .filter(version -> version.get("operation").asString().equals("OPTIMIZE"))
                .toList();
        assertThat(commits).isNotEmpty();
        assertThat(result.get("groups").asInt()).isEqualTo(commits.size());
        assertThat(result.get("filesRewritten").asInt()).isEqualTo(2 * commits.size());
        assertThat(ids()).containsExactly(2, 3, 4);
    }

    @Test
    void aRollbackWaitsForAnExpiryAndThenFindsItsVersionGone() throws SQLException {
        replaceOneWithTwo();
        CompletableFuture<Api.Answer> rollback;

        try (StageGate committing = new StageGate(table.id(), "committing")) {
            api.submit(table.id(), "expire-snapshots", EVERYTHING_OLD, false);
            committing.awaitReached();
            rollback = rollBackTo(1);
            awaitRollback("queued");
        }

        assertThat(rollback.join().code()).isEqualTo("version_not_found");
        assertThat(ids()).containsExactly(2);
    }

    @Test
    void aWaitingRollbackGoesBeforeAQueuedExpiryWhichKeepsItsFiles() throws SQLException {
        replaceOneWithTwo();
        CompletableFuture<Api.Answer> rollback;
        String expiry;

        try (StageGate listing = new StageGate(table.id(), "listing storage")) {
            api.submit(table.id(), "remove-orphans", Map.of(), false);
            listing.awaitReached();
            expiry = api.submit(table.id(), "expire-snapshots", EVERYTHING_OLD, false);
            rollback = rollBackTo(1);
            awaitRollback("queued");
        }

        rollback.join().ok();
        api.resultOf(expiry);
        assertThat(ids()).containsExactly(1);
        assertThat(log.folder().resolve("2.parquet")).doesNotExist();
    }

    @Test
    void aRollbackDoesNotWaitForACompaction() throws SQLException {
        log.commit(log.write("1.parquet", 1));
        log.commit(log.write("2.parquet", 2));
        String compaction;

        try (StageGate committing = new StageGate(table.id(), "committing")) {
            compaction = api.submit(table.id(), "compact", ANY_TWO, false);
            committing.awaitReached();
            rollBackTo(1).join().ok();
        }

        assertThat(api.resultOf(compaction).get("groups").asInt()).isZero();
        assertThat(ids()).containsExactly(1);
    }

    @Test
    void aChangeOfSchemaDoesNotWaitForACompaction() throws SQLException {
        log.commit(log.write("1.parquet", 1));
        log.commit(log.write("2.parquet", 2));

        String compaction;
        try (StageGate committing = new StageGate(table.id(), "committing")) {
            compaction = api.submit(table.id(), "compact", ANY_TWO, false);
            committing.awaitReached();
            addColumn().ok();
        }

        api.resultOf(compaction);
        assertThat(ids()).containsExactly(1, 2);
    }

    private Api.Answer addColumn() {
        return api.send(
                "PATCH",
                "/tables/" + table.id() + "/schema",
                Map.of("changes", List.of(Map.of("action", "add", "column", "note", "type", "string"))));
    }

    private void replaceOneWithTwo() {
        log.commit(log.write("1.parquet", 1));
        log.commit(HandwrittenLog.remove("1.parquet", Instant.now()), log.write("2.parquet", 2));
    }

    private CompletableFuture<Api.Answer> rollBackTo(int version) {
        return CompletableFuture.supplyAsync(
                () -> api.send("POST", "/tables/" + table.id() + "/rollback", Map.of("version", "" + version)));
    }

    private void awaitRollback(String status) {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> api.get("/jobs?status=" + status + "&table=" + table.id())
                        .get("items")
                        .valueStream()
                        .anyMatch(job -> job.get("type").asString().equals("rollback")));
    }

    private List<Integer> ids() {
        return api.post("/tables/" + table.id() + "/preview", Map.of())
                .get("rows")
                .valueStream()
                .map(row -> row.get(0).asInt())
                .sorted()
                .toList();
    }
}
