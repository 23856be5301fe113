package io.dredge.coordinator.commit;

import static io.dredge.coordinator.TestCoordinator.first;
import static io.dredge.coordinator.TestCoordinator.impatient;
import static io.dredge.coordinator.TestCoordinator.second;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.coordinator.CommitRequests;
import io.dredge.coordinator.TestCoordinator;
import io.dredge.coordinator.TestCoordinator.Answer;
import io.dredge.coordinator.TestThreads;
import io.dredge.coordinator.queue.CommitQueues;
import io.dredge.core.commit.JobFence;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.catalog.TableBackend;
import io.dredge.store.table.ManagedTableStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.junit.jupiter.api.Test;

/** An answer tells the truth about its commit, however often the request arrives. */
class OutcomesTest {
    private static final String KEY = "Idempotency-Key";

    private final TableIdentifier name = first().newTable(Map.of());
    private final BaseTable table = first().load(name);
    private final String key = UUID.randomUUID().toString();

    @Test
    void aReplayChangesNothingEvenAfterCompactionAndExpiry() {
        DataFile file = CommitRequests.file(table);
        UpdateTableRequest request = CommitRequests.request(
                table, draft -> draft.newAppend().appendFile(file).commit());
        Answer original = first().commit(name, request, KEY, key).join();
        assertThat(second().commit(name, request).join().json()).isEqualTo(original.json());

        table.refresh();
        DataFile compacted = CommitRequests.file(table);
        table.newRewrite().deleteFile(file).addFile(compacted).commit();
        table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
        String before = table.operations().refresh().metadataFileLocation();

        assertThat(second().commit(name, request).join().status()).isEqualTo(200);
        assertThat(second().commit(name, request, KEY, key).join().status()).isEqualTo(200);
        assertThat(table.operations().refresh().metadataFileLocation()).isEqualTo(before);
        assertThat(CommitRequests.livePaths(table)).containsExactly(compacted.location());
    }

    @Test
    void copiesOfARequestOnTwoReplicasLandOnce() {
        UpdateTableRequest request = CommitRequests.append(table);
        List<TestCoordinator> replicas = List.of(first(), second());

        assertThat(TestThreads.atOnce(
                        8,
                        copy -> replicas.get(copy % 2)
                                .commit(name, request, KEY, key)
                                .join()
                                .status()))
                .containsOnly(200);

        assertThat(CommitRequests.livePaths(table)).hasSize(1);
        assertThat(table.operations().current().previousFiles()).hasSize(1);
    }

    @Test
    void aReplayWithAKeyDoesNotUndoALaterChange() {
        UpdateTableRequest request = CommitRequests.request(
                table, draft -> draft.updateProperties().set("owner", "first").commit());
        first().commit(name, request, KEY, key).join();
        table.updateProperties().set("owner", "second").commit();

        assertThat(second().commit(name, request, KEY, key).join().status()).isEqualTo(200);

        assertThat(first().load(name).properties()).containsEntry("owner", "second");
    }

    @Test
    void aCopyThatStillWaitsCannotLandAfterItsWriterWasRefused() {
        UpdateTableRequest request = CommitRequests.append(table);
        TestCoordinator other = impatient();
        Runnable release = first().hold(name);
        CompletableFuture<Answer> abandoned = first().enqueue(name, request, KEY, key);

        assertThat(other.commit(name, request, KEY, key).join().status()).isEqualTo(409);
        release.run();

        assertThat(abandoned.join().status()).isEqualTo(409);
        assertThat(CommitRequests.livePaths(table)).isEmpty();
    }

    @Test
    void aSwapThatFailsIsAServerErrorAndCanBeSentAgain() {
        UpdateTableRequest request = CommitRequests.append(table);
        first().jdbc()
                .sql("alter table managed_table add constraint stuck check (key <> '%s') not valid"
                        .formatted(first().ref(name).key()))
                .update();
        Answer failed = first().commit(name, request, KEY, key).join();
        first().jdbc().sql("alter table managed_table drop constraint stuck").update();

        assertThat(failed.status()).isBetween(500, 504);
        assertThat(CommitRequests.livePaths(table)).isEmpty();
        assertThat(first().commit(name, request, KEY, key).join().status()).isEqualTo(200);
        assertThat(CommitRequests.livePaths(table)).hasSize(1);
    }

    @Test
    void aDeleteThatIsRetriedAfterItsFileWasCompactedFails() {
        DataFile file = CommitRequests.appendTo(table);
        UpdateTableRequest rewrite = CommitRequests.request(
                table,
                draft -> draft.newRewrite()
                        .deleteFile(file)
                        .addFile(CommitRequests.file(table))
                        .commit());
        Runnable release = first().hold(name);
        first().enqueue(name, rewrite);
        CompletableFuture<Void> delete = TestThreads.start(
                () -> table.newDelete().deleteFile(file).validateFilesExist().commit());
        TestCoordinator.eventually(() -> first().waiting() == 2);

        release.run();

        assertThatThrownBy(delete::join).hasCauseInstanceOf(ValidationException.class);
        assertThat(CommitRequests.livePaths(table)).hasSize(1);
    }

    @Test
    void anExpiryIsRefusedIfItsSnapshotWasTaggedMeanwhile() {
        CommitRequests.appendTo(table);
        long old = table.currentSnapshot().snapshotId();
        CommitRequests.appendTo(table);
        UpdateTableRequest expiry = CommitRequests.request(
                table, draft -> draft.expireSnapshots().expireSnapshotId(old).commit());
        table.manageSnapshots().createTag("audit", old).commit();

        assertThat(second().commit(name, expiry).join().status()).isEqualTo(409);

        assertThat(first().load(name).snapshot("audit").snapshotId()).isEqualTo(old);
    }

    @Test
    void aTagIsRefusedIfItsSnapshotExpiredMeanwhile() {
        CommitRequests.appendTo(table);
        long old = table.currentSnapshot().snapshotId();
        CommitRequests.appendTo(table);
        UpdateTableRequest tag = CommitRequests.request(
                table, draft -> draft.manageSnapshots().createTag("audit", old).commit());
        table.expireSnapshots().expireSnapshotId(old).commit();

        assertThat(second().commit(name, tag).join().status()).isEqualTo(400);

        assertThat(first().load(name).refs()).containsOnlyKeys("main");
    }

    @Test
    void aWorkerThatWakesAfterItsJobWasTakenOverCannotCommit() {
        UUID job = UUID.randomUUID();
        first().jdbc().sql("""
                        insert into job (id, table_key, type, dry_run, origin, status, attempt)
                        values (?, ?, 'compact', false, 'REQUEST', 'RUNNING', 2)""").params(job, first().ref(name).key()).update();

        assertThatThrownBy(() -> CommitRequests.appendTo(fenced(new JobFence(job, 1))))
                .isInstanceOfSatisfying(
                        DredgeException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.FENCED));
        DataFile file = CommitRequests.appendTo(fenced(new JobFence(job, 2)));

        assertThat(CommitRequests.livePaths(table)).containsExactly(file.location());
    }

    @Test
    void aHolderWhoseTurnRanOutCannotFreeTheNextHolders() {
        CommitQueues queues = first().bean(CommitQueues.class);
        UUID tableKey = first().ref(name).key();
        queues.lock(tableKey, "test", "paused", Duration.ofMillis(1)).join();
        second().bean(CommitQueues.class)
                .lock(tableKey, "test", "next", Duration.ofMinutes(1))
                .join();

        queues.release(tableKey, "paused");

        assertThat(first().bean(ManagedTableStore.class)
                        .require(tableKey)
                        .turns()
                        .isHeldFor("next"))
                .isTrue();
    }

    @Test
    void historyIsReplacedOnlyFromTheCurrentMetadata() {
        CommitRequests.appendTo(table);
        TableBackend backend = first().home(name);
        TableMetadata stale = backend.current();
        CommitRequests.appendTo(table);

        assertThatThrownBy(() -> backend.replace(stale, stale, List.of())).isInstanceOf(CommitFailedException.class);
        backend.replace(backend.refresh(), stale, List.of());

        assertThat(CommitRequests.livePaths(table)).hasSize(1);
        assertThat(table.operations().current().previousFiles()).isEmpty();
    }

    private BaseTable fenced(JobFence fence) {
        return new BaseTable(first().backends().open(first().ref(name), fence), "t");
    }
}
