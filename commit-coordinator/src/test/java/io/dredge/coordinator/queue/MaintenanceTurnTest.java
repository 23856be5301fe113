package io.dredge.coordinator.queue;

import static io.dredge.coordinator.TestCoordinator.eventually;
import static io.dredge.coordinator.TestCoordinator.first;
import static io.dredge.coordinator.TestCoordinator.second;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.coordinator.TestCoordinator.Answer;
import io.dredge.coordinator.Threads;
import io.dredge.coordinator.Writes;
import io.dredge.iceberg.catalog.CoordinatorProtocol.TurnState;
import io.dredge.iceberg.catalog.TableHome;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.rest.responses.LoadTableResponseParser;
import org.junit.jupiter.api.Test;

class MaintenanceTurnTest {
    private final TableIdentifier name = first().newTable(Map.of());
    private final BaseTable table = first().load(name);
    private final UUID key = first().ref(name).key();
    private final List<DataFile> files =
            IntStream.range(0, 4).mapToObj(file -> Writes.appendTo(table)).toList();

    @Test
    void aRewriteThatIsSlowerThanTheAppendsLandsAtItsFirstAttempt() {
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> appender = Threads.start(() -> {
            while (!done.get()) {
                Writes.appendTo(table);
            }
        });
        TableHome home = second().home(name);
        AtomicInteger attempts = new AtomicInteger();

        home.inTurn(() -> {
            attempts.incrementAndGet();
            UpdateTableRequest ready = Writes.request(
                    new BaseTable(home, "t"),
                    draft -> draft.newRewrite()
                            .deleteFile(files.get(0))
                            .addFile(Writes.file(table))
                            .commit());
            eventually(() -> first().waiting() == 1);
            assertThat(home.refresh().currentSnapshot().snapshotId())
                    .isEqualTo(Writes.snapshotOf(ready).parentId());
            rewrite(home, files.get(0));
        });
        done.set(true);
        appender.join();

        assertThat(attempts).hasValue(1);
        assertThat(Writes.livePaths(table)).doesNotContain(files.get(0).location());
    }

    @Test
    void aRewriteLandsBehindARowLevelWriterWhichIsAnsweredWithBoth() {
        UpdateTableRequest earlier = delete(files.get(0), "etl");
        TableHome home = second().home(name);
        first().commit(name, earlier).join();
        table.refresh();
        UpdateTableRequest statement = delete(files.get(1), "etl");
        CompletableFuture<Void> rewrite = Threads.start(() -> home.inTurn(() -> rewrite(home, files.get(3))));
        eventually(() -> first().bean(TableRows.class).require(key).turns().request() != null);

        Answer answer = first().commit(name, statement).join();
        rewrite.join();

        Snapshot head =
                LoadTableResponseParser.fromJson(answer.json()).tableMetadata().currentSnapshot();
        assertThat(head.operation()).isEqualTo("replace");
        assertThat(head.parentId()).isEqualTo(Writes.snapshotOf(statement).snapshotId());
    }

    @Test
    void maintenanceWaitsForWritersThatOverlapAndHealthIsTold() {
        CommitQueues queues = first().bean(CommitQueues.class);
        for (int statement = 0; statement < 3; statement++) {
            table.refresh();
            UpdateTableRequest request = delete(files.get(statement), "writer " + statement % 2);
            if (statement == 2) {
                assertThat(queues.ask(key, "rewrite", true)).isEqualTo(TurnState.WAITING);
            }
            assertThat(first().commit(name, request).join().status()).isEqualTo(200);
        }

        assertThat(queues.ask(key, "rewrite", true)).isEqualTo(TurnState.OVERLAPPING);
        assertThat(first().jdbc()
                        .sql("select waiting_for_writers from table_activity where table_key = ?")
                        .param(key)
                        .query(Boolean.class)
                        .single())
                .isTrue();
    }

    @Test
    void aChangeThatRemovesNoDataFileWaitsForNoStatement() {
        first().commit(name, delete(files.get(0), "etl")).join();
        CommitQueues queues = first().bean(CommitQueues.class);

        assertThat(queues.ask(key, "manifests", false)).isEqualTo(TurnState.GRANTED);
        queues.release(key, "manifests");
        assertThat(queues.ask(key, "rewrite", true)).isEqualTo(TurnState.WAITING);
    }

    @Test
    void aRewriteWhoseTurnRanOutWaitsForTheNextStatement() {
        UpdateTableRequest rewrite = Writes.request(
                table,
                draft -> draft.newRewrite()
                        .deleteFile(files.get(0))
                        .addFile(Writes.file(table))
                        .commit());

        Answer answer = first().send(
                        "POST",
                        "/internal/tables/" + key,
                        UpdateTableRequestParser.toJson(rewrite),
                        "Dredge-Turn",
                        "over",
                        "Dredge-Only-In-Turn",
                        "true")
                .join();

        assertThat(answer.status()).isEqualTo(409);
        assertThat(answer.body()).contains("TurnOverException");
        assertThat(Writes.livePaths(table)).contains(files.get(0).location());
    }

    private UpdateTableRequest delete(DataFile file, String application) {
        return Writes.request(
                table,
                draft -> draft.newDelete()
                        .deleteFile(file)
                        .set("app-id", application)
                        .commit());
    }

    private void rewrite(TableHome home, DataFile file) {
        new BaseTable(home, "t")
                .newRewrite()
                .deleteFile(file)
                .addFile(Writes.file(table))
                .commit();
    }
}
