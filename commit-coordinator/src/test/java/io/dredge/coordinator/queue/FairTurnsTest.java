package io.dredge.coordinator.queue;

import static io.dredge.coordinator.TestCoordinator.eventually;
import static io.dredge.coordinator.TestCoordinator.first;
import static io.dredge.coordinator.TestCoordinator.impatient;
import static io.dredge.coordinator.TestCoordinator.second;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.coordinator.TestCoordinator;
import io.dredge.coordinator.TestCoordinator.Answer;
import io.dredge.coordinator.Threads;
import io.dredge.coordinator.Writes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class FairTurnsTest {
    private final TableIdentifier name = first().newTable(Map.of());
    private final BaseTable table = first().load(name);

    @Test
    void stockWritersOnTwoReplicasAllLand() {
        List<TestCoordinator> replicas = List.of(first(), second());

        List<String> written = Threads.atOnce(
                40,
                writer -> Writes.appendTo(replicas.get(writer % 2).load(name)).location());

        assertThat(Writes.livePaths(table)).containsExactlyInAnyOrderElementsOf(written);
        assertThat(table.properties()).doesNotContainKey(TableProperties.COMMIT_NUM_RETRIES);
    }

    @Test
    void moreThreadsThanAClientsUsualConnectionsCanShareIt() {
        Runnable release = second().hold(name);
        CompletableFuture<Void> writers =
                Threads.start(() -> Threads.atOnce(110, writer -> Writes.appendTo(second().load(name))));
        eventually(() -> second().waiting() == 110);

        release.run();
        writers.join();

        assertThat(Writes.livePaths(table)).hasSize(110);
    }

    @Test
    void aLoserHearsOfItWhenItsTurnComesAndFindsTheTableHeld() {
        UpdateTableRequest early = Writes.append(table);
        UpdateTableRequest late = Writes.append(table);
        Writes.appendTo(table);
        assertThat(second().commit(name, early).join().status()).isEqualTo(409);

        CompletableFuture<Answer> lateAnswer = second().enqueue(name, late);
        UpdateTableRequest retry = Writes.retry(table, early);
        assertThat(lateAnswer).isNotDone();

        assertThat(first().commit(name, retry).join().status()).isEqualTo(200);
        assertThat(lateAnswer.join().status()).isEqualTo(409);
        table.refresh();
        assertThat(second().commit(name, Writes.retry(table, late)).join().status())
                .isEqualTo(200);
    }

    @Test
    void aFreshCommitDoesNotTakeALosersTurn() {
        UpdateTableRequest loser = Writes.append(table);
        Writes.appendTo(table);
        second().commit(name, loser).join();

        CompletableFuture<Answer> fresh = first().enqueue(name, Writes.append(table));

        assertThat(second().commit(name, Writes.retry(table, loser)).join().status())
                .isEqualTo(200);
        assertThat(fresh.join().status()).isEqualTo(409);
    }

    @Test
    void aWriterThatVanishesLosesItsTurn() {
        UpdateTableRequest vanishing = Writes.append(table);
        Writes.appendTo(table);
        assertThat(first().commit(name, vanishing).join().status()).isEqualTo(409);

        assertThat(first().commit(name, Writes.append(table)).join().status()).isEqualTo(200);
    }

    @Test
    void otherConflictsAreAnsweredWhileTheTableIsHeld() {
        UpdateTableRequest stale = Writes.request(
                table,
                draft -> draft.updateSchema()
                        .addColumn("a", Types.LongType.get())
                        .commit());
        Runnable release = first().hold(name);

        table.updateSchema().addColumn("b", Types.LongType.get()).commit();

        assertThat(first().commit(name, stale).join().status()).isEqualTo(409);
        release.run();
    }

    @Test
    void aWaitEndsAtItsLimitAndATokenPastItsShareIsToldWhenToReturn() {
        List<UpdateTableRequest> requests =
                IntStream.range(0, 8).mapToObj(writer -> Writes.append(table)).toList();
        TestCoordinator coordinator = impatient();
        Runnable release = first().hold(name);

        List<Answer> answers = Threads.atOnce(
                8, writer -> coordinator.commit(name, requests.get(writer)).join());
        release.run();

        assertThat(answers).extracting(Answer::status).containsOnly(409, 429);
        assertThat(answers)
                .allSatisfy(answer -> assertThat(
                                answer.headers().firstValue("Retry-After").isPresent())
                        .isEqualTo(answer.status() == 429));
        assertThat(Writes.livePaths(table)).isEmpty();
    }

    @Test
    void aThousandWritersWaitWithoutThreadsAndAnotherTableGoesOn() {
        UpdateTableRequest request = Writes.append(table);
        String json = UpdateTableRequestParser.toJson(request);
        String id = Long.toString(Writes.snapshotOf(request).snapshotId());
        first().hold(name);
        List<CompletableFuture<Answer>> answers = new ArrayList<>();
        for (int writer = 1; writer <= 1_000; writer++) {
            answers.add(first().send("POST", TestCoordinator.path(name), json.replace(id, Integer.toString(writer))));
        }
        eventually(() -> first().waiting() == 1_000);

        // The web server has 200 threads, so it could not serve this if a wait took one.
        Table other = first().load(first().newTable(Map.of()));
        Writes.appendTo(other);

        assertThat(answers).noneMatch(CompletableFuture::isDone);
        first().catalog().dropTable(name, false);
        assertThat(answers)
                .allSatisfy(answer -> assertThat(answer.join().status()).isEqualTo(404));
    }

    @Test
    void theSecondOfTwoMergesThatInsertOneKeyFailsItsOwnCheck() {
        Writes.appendTo(table);
        long read = table.currentSnapshot().snapshotId();
        Runnable merge = () -> first().load(name)
                .newOverwrite()
                .addFile(Writes.file(table))
                .validateFromSnapshot(read)
                .conflictDetectionFilter(Expressions.equal("id", 7))
                .validateNoConflictingData()
                .commit();
        Runnable release = first().hold(name);
        CompletableFuture<Void> one = Threads.start(merge);
        eventually(() -> first().waiting() == 1);
        CompletableFuture<Void> other = Threads.start(merge);
        eventually(() -> first().waiting() == 2);

        release.run();

        one.join();
        assertThatThrownBy(other::join).hasCauseInstanceOf(ValidationException.class);
        assertThat(Writes.livePaths(table)).hasSize(2);
        assertThat(table.currentSnapshot().operation()).isEqualTo("append");
    }

    @Test
    void theFirstSnapshotOfABranchThatIsBehindTheTableMayTryAgain() {
        UpdateTableRequest onBranch = Writes.request(
                table,
                draft -> draft.newAppend()
                        .appendFile(Writes.file(table))
                        .toBranch("b")
                        .commit());
        Writes.appendTo(table);
        Writes.appendTo(table);

        assertThat(first().commit(name, onBranch).join().status()).isEqualTo(409);
    }
}
