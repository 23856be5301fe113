package io.dredge.coordinator.queue;

import static io.dredge.coordinator.TestCoordinator.eventually;
import static io.dredge.coordinator.TestCoordinator.first;
import static io.dredge.coordinator.TestCoordinator.second;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.coordinator.CommitRequests;
import io.dredge.coordinator.TestCoordinator.Answer;
import io.dredge.coordinator.TestThreads;
import io.dredge.iceberg.catalog.TableBackend;
import io.dredge.store.table.ManagedTableStore;
import io.dredge.tables.TurnState;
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
    private final List<DataFile> files = IntStream.range(0, 4)
            .mapToObj(file -> CommitRequests.appendTo(table))
            .toList();

    @Test
    void aRewriteThatIsSlowerThanTheAppendsLandsAtItsFirstAttempt() {
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> appender = TestThreads.start(() -> {
            while (!done.get()) {
                CommitRequests.appendTo(table);
            }
        });
        TableBackend backend = second().home(name);
        AtomicInteger attempts = new AtomicInteger();

        backend.inTurn(() -> {
            attempts.incrementAndGet();
            UpdateTableRequest ready = CommitRequests.request(
                    new BaseTable(backend, "t"),
                    draft -> draft.newRewrite()
                            .deleteFile(files.get(0))
                            .addFile(CommitRequests.file(table))
                            .commit());
            eventually(() -> first().waiting() == 1);
            assertThat(backend.refresh().currentSnapshot().snapshotId())
                    .isEqualTo(CommitRequests.snapshotOf(ready).parentId());
            rewrite(backend, files.get(0));
        });
        done.set(true);
        appender.join();

        assertThat(attempts).hasValue(1);
        assertThat(CommitRequests.livePaths(table)).doesNotContain(files.get(0).location());
    }

    @Test
    void aRewriteLandsBehindARowLevelWriterWhichIsAnsweredWithBoth() {
        UpdateTableRequest earlier = delete(files.get(0), "etl");
        TableBackend backend = second().home(name);
        first().commit(name, earlier).join();
        table.refresh();
        UpdateTableRequest statement = delete(files.get(1), "etl");
        CompletableFuture<Void> rewrite = TestThreads.start(() -> backend.inTurn(() -> rewrite(backend, files.get(3))));
        eventually(
                () -> first().bean(ManagedTableStore.class).require(key).turns().request() != null);

        Answer answer = first().commit(name, statement).join();
        rewrite.join();

        Snapshot head =
                LoadTableResponseParser.fromJson(answer.json()).tableMetadata().currentSnapshot();
        assertThat(head.operation()).isEqualTo("replace");
        assertThat(head.parentId())
                .isEqualTo(CommitRequests.snapshotOf(statement).snapshotId());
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
        UpdateTableRequest rewrite = CommitRequests.request(
                table,
                draft -> draft.newRewrite()
                        .deleteFile(files.get(0))
                        .addFile(CommitRequests.file(table))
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
        assertThat(CommitRequests.livePaths(table)).contains(files.get(0).location());
    }

    private UpdateTableRequest delete(DataFile file, String application) {
        return CommitRequests.request(
                table,
                draft -> draft.newDelete()
                        .deleteFile(file)
                        .set("app-id", application)
                        .commit());
    }

    private void rewrite(TableBackend backend, DataFile file) {
        new BaseTable(backend, "t")
                .newRewrite()
                .deleteFile(file)
                .addFile(CommitRequests.file(table))
                .commit();
    }
}
