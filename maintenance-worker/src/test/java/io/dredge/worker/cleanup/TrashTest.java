package io.dredge.worker.cleanup;

import static io.dredge.worker.cleanup.Site.STORAGE;
import static io.dredge.worker.cleanup.Site.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.embedded.SharedServers;
import io.dredge.storage.ForwardingStorage.Operation;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrashTest {
    private final Site site = new Site();
    private Path folder;
    private TestTable table;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        this.folder = folder;
        table = site.table("file://" + folder);
    }

    @Test
    void anOrphanIsDeletedAfterThreeDaysInTheTrash() {
        trash(table, "data/p=1/a");
        site.passDays(2);
        site.job(table).run(site.sweep);
        assertThat(table.trash()).hasSize(1);
        assertThat(timesDue()).isEqualTo(1);

        site.passDays(1);
        site.job(table).run(site.sweep);
        assertThat(folder.resolve("_dredge_trash")).doesNotExist();
        assertThat(table.content()).isEmpty();
        assertThat(timesDue()).isZero();
    }

    @Test
    void withNoTimeInTheTrashAnOrphanGoesAtOnce() {
        table.put("data/a");
        site.passDays(4);
        assertThat(site.job(table, Map.of("trashFor", "0s")).run(site.orphans))
                .containsEntry("trash", new TrashKeeper.Settled(1, TestTable.FILE_BYTES, 0));
        assertThat(table.stored()).noneMatch(file -> file.endsWith("/data/a"));
    }

    @Test
    void restoresNamedFilesOneJobsFilesOrAllOnS3() {
        TestTable table = site.table(SharedServers.newBucket() + "/t");
        String named = table.put("data/a b+c%2F");
        String last = table.put("data/last");
        trash(table, "data/other");
        TestJob second = trash(table, "data/second");

        assertThat(site.job(table).dry().run(site.restore)).containsEntry("filesRestored", 4L);
        site.job(table, Map.of("files", List.of(named.replace("s3:", "s3a:")))).run(site.restore);
        assertThat(table.content()).containsExactly(named);
        site.job(table, Map.of("job", second.fence().job().toString())).run(site.restore);
        assertThat(table.content()).hasSize(2).anyMatch(file -> file.endsWith("/second"));
        assertThat(site.job(table).run(site.restore)).containsEntry("filesRestored", 2L);
        assertThat(table.content()).hasSize(4).contains(last);
        assertThat(table.trash()).isEmpty();
    }

    @Test
    void aRestoreReplacesNoFileAndNamesOneThatIsNotThere() {
        trash(table, "data/a");
        String newer = table.ref.location() + "/data/a";
        STORAGE.write(newer, new byte[] {9});

        assertThat(site.job(table).run(site.restore)).isEqualTo(Map.of("filesRestored", 0L, "filesInTheWay", 1L));
        assertThat(STORAGE.readAll(newer)).containsExactly(9);
        assertFails(
                ErrorCode.FILE_NOT_FOUND,
                "/etc/b",
                () -> site.job(table, Map.of("files", "/etc/b")).run(site.restore));
    }

    @Test
    void aFileThatAVeryLateCommitNamesComesBackInsteadOfBeingDeleted() {
        DataFile late = TestTable.describe(table.ref.location() + "/data/late");
        trash(table, "data/late");
        table.append(List.of(late));
        site.passDays(4);

        assertThat(site.job(table).run(site.sweep)).containsEntry("trash", new TrashKeeper.Settled(0, 0, 1));
        assertThat(table.content()).isEqualTo(table.needed());
    }

    @Test
    void aRunThatFailedMidwayIsFinishedByItsNextAttempt() {
        table.put("data/a");
        String stuck = table.put("data/b");
        site.passDays(4);
        site.storage.before = (operation, location) -> {
            if (operation == Operation.MOVE && location.equals(stuck)) {
                throw new DredgeException(ErrorCode.STORAGE_FAILED, "SlowDown");
            }
        };
        TestJob job = site.job(table);
        Instant plan = site.orphans.plan(job).value();
        assertFails(ErrorCode.STORAGE_FAILED, stuck + ": SlowDown", () -> site.orphans.finish(job, plan, List.of()));

        site.storage.heal();
        assertThat(site.orphans.finish(job.again(), plan, List.of())).containsEntry("filesRemoved", 2L);
        assertThat(table.trash()).hasSize(2);
    }

    private TestJob trash(TestTable table, String path) {
        table.put(path);
        site.passDays(1);
        TestJob job = site.job(table, Map.of("olderThan", "24h"));
        job.run(site.orphans);
        return job;
    }

    private long timesDue() {
        return Site.JDBC
                .sql("select count(*) from trash_due where table_key = ?")
                .param(table.ref.key())
                .query(Long.class)
                .single();
    }
}
