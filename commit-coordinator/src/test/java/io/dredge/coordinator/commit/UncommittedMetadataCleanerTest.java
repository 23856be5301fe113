package io.dredge.coordinator.commit;

import static io.dredge.coordinator.TestCoordinator.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.coordinator.CommitRequests;
import io.dredge.coordinator.TestCoordinator;
import io.dredge.core.access.Caller;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredFile;
import io.dredge.store.commit.PendingCommitStore;
import io.dredge.store.table.ManagedTableRow;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A commit that dies after its metadata file was written leaves nothing that looks like a lost commit. */
class UncommittedMetadataCleanerTest {
    private final TableIdentifier name = first().newTable(Map.of());
    private final BaseTable table = first().load(name);
    private final MetadataPublisher publisher = first().bean(MetadataPublisher.class);
    private final List<String> atFirst = metadataFiles();

    @Test
    void theFileOfAStoppedCoordinatorGoesAndItsCommitCanNoLongerLand() {
        MetadataPublisher.Step step = writeWithoutLanding();
        assertThat(metadataFiles()).hasSize(2);

        publisher.pending().sweep(Duration.ZERO);

        assertThat(metadataFiles()).isEqualTo(atFirst);
        assertThat(publisher.publish(step)).isEmpty();
        assertThat(CommitRequests.livePaths(table)).isEmpty();
    }

    @Test
    void aCommitUnderWayAndOneThatHasLandedKeepTheirFiles() {
        MetadataPublisher.Step step = writeWithoutLanding();

        publisher.pending().sweep(Duration.ofHours(1));
        assertThat(publisher.publish(step)).isPresent();
        publisher.pending().sweep(Duration.ZERO);

        assertThat(metadataFiles()).hasSize(2);
    }

    @Test
    void aRecordThatADumpBringsBackProvesNothing() {
        String location = writeWithoutLanding().next().location();
        first().jdbc().sql("""
                        with dumped as (delete from pending_commit where metadata_location = ? returning *)
                        insert into pending_commit select * from dumped""").param(location).update();

        publisher.pending().sweep(Duration.ZERO);
        publisher.pending().sweep(Duration.ZERO);

        assertThat(metadataFiles()).contains(location);
    }

    @Test
    void aCommitFromBeforeARestartOfPostgresCannotLand() {
        MetadataPublisher.Step step = writeWithoutLanding();
        first().jdbc()
                .sql("update pending_commit set server_started_at = 'epoch' where metadata_location = ?")
                .param(step.next().location())
                .update();

        assertThat(publisher.publish(step)).isEmpty();

        assertThat(metadataFiles()).isEqualTo(atFirst);
    }

    @Test
    void theFileGoesAtOnceWhenTheConnectionIsLostBeforeTheCommit() throws SQLException {
        try (Connection blocker = first().bean(DataSource.class).getConnection();
                Statement statement = blocker.createStatement()) {
            blocker.setAutoCommit(false);
            statement.execute("select from managed_table where key = '%s' for update"
                    .formatted(first().ref(name).key()));
            CompletableFuture<TestCoordinator.Answer> answer = first().commit(name, CommitRequests.append(table));

            TestCoordinator.eventually(
                    () -> !first().jdbc().sql("""
                            select pg_terminate_backend(pid) from pg_stat_activity
                            where datname = current_database() and wait_event_type = 'Lock'
                                and query like '%set metadata_location%'""").query().listOfRows().isEmpty());

            assertThat(answer.join().status()).isEqualTo(503);
            blocker.rollback();
        }
        assertThat(metadataFiles()).isEqualTo(atFirst);
    }

    @Test
    void aSlowCommitKeepsItsRecordForAsLongAsItsCoordinatorWorksOnIt() {
        MetadataPublisher.Step step = write();
        // Old enough for the sweep below, and too young for the scheduled ones.
        first().jdbc().sql("""
                        update pending_commit set began_at = now() - interval '10 seconds',
                            written_by = pg_current_xact_id()::xid
                        where metadata_location = ?""").param(step.next().location()).update();

        publisher.pending().renew();
        publisher.pending().sweep(Duration.ofSeconds(10));

        assertThat(publisher.publish(step)).isPresent();
    }

    @Test
    void theFileGoesWhenPostgresCrashesWhileItCommits() throws SQLException {
        assertThat(crashWhileCommitting(name, () -> first().commit(name, CommitRequests.append(table))))
                .isEqualTo(503);

        assertThat(metadataFiles()).isEqualTo(atFirst);
    }

    @Test
    void theFirstFileOfATableGoesWhenPostgresCrashesWhileItCommits(@TempDir Path folder) throws SQLException {
        String request = """
                {"name": "crashed", "location": "file://%s", "schema": %s}""".formatted(folder, SchemaParser.toJson(TestCoordinator.SCHEMA));

        assertThat(crashWhileCommitting(
                        TableIdentifier.of(name.namespace(), "crashed"),
                        () -> first().send("POST", "namespaces/" + name.namespace() + "/tables", request)))
                .isEqualTo(503);

        assertThat(folder.resolve("metadata")).isEmptyDirectory();
    }

    @Test
    void anUnansweredCommitThatHasLandedKeepsItsFile() {
        MetadataPublisher.Step step = write();
        assertThat(publisher.publish(step)).isPresent();

        publisher.pending().settleLater(step.next().location());
        publisher.pending().sweep(Duration.ZERO);

        assertThat(metadataFiles()).contains(step.next().location());
    }

    @Test
    void aRestoredDatabaseSettlesNoUnansweredCommit() {
        UnknownCommitResolver commits =
                new UnknownCommitResolver(first().bean(PendingCommitStore.class), publisher.receipts());
        List<String> failed = new ArrayList<>();
        publisher.pending().sweep(Duration.ofHours(1));
        List<UUID> others = first().jdbc()
                .sql("select coordinator from coordinator_heartbeat")
                .query(UUID.class)
                .list();
        commits.settle(failed::add);
        commits.add(name + " before a restore");
        first().jdbc()
                .sql("delete from coordinator_heartbeat where coordinator <> all (?::uuid[])")
                .param(others.toArray(UUID[]::new))
                .update();

        commits.settle(failed::add);
        commits.add(name + " after it");
        commits.settle(failed::add);

        assertThat(failed).containsExactly(name + " after it");
    }

    /**
     * Ends the connection while COMMIT runs, loses the unlogged records as a crash does, and sweeps. Returns the
     * request's status.
     */
    private int crashWhileCommitting(TableIdentifier of, Supplier<CompletableFuture<TestCoordinator.Answer>> request)
            throws SQLException {
        int status;
        try (Connection connection = first().bean(DataSource.class).getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("""
                    create function crash() returns trigger language plpgsql as
                        'begin perform pg_terminate_backend(pg_backend_pid()); return null; end';
                    create constraint trigger crash after insert or update of metadata_location on managed_table
                        initially deferred for each row when (new.id = 'lake.%s') execute function crash()""".formatted(of));
            try {
                status = request.get().join().status();
            } finally {
                statement.execute("drop function crash cascade");
            }
            statement.execute("delete from pending_commit");
        }
        publisher.pending().sweep(Duration.ofHours(1));
        return status;
    }

    /** As a coordinator that then stops. */
    private MetadataPublisher.Step writeWithoutLanding() {
        MetadataPublisher.Step step = write();
        publisher.pending().release(step.next().location());
        return step;
    }

    private MetadataPublisher.Step write() {
        ManagedTableRow row = publisher.registry().require(name);
        IcebergMetadataDraft draft = new IcebergMetadataDraft(publisher, row);
        draft.add(new TableUpdateRequest(CommitRequests.append(table), Caller.admin("test"), null, null), null);
        return draft.write(row.turns());
    }

    private List<String> metadataFiles() {
        return first().bean(Storage.class).listChildren(table.location() + "/metadata").stream()
                .map(StoredFile::location)
                .filter(file -> file.endsWith(".metadata.json"))
                .toList();
    }
}
