package io.dredge.worker.cleanup;

import static io.dredge.worker.cleanup.CleanupFixture.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.list;

import io.dredge.core.cleanup.ExpiryPlan;
import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.MirrorLocations;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.embedded.SharedServers;
import io.dredge.storage.ForwardingStorage.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpireSnapshotsJobTest {
    private final CleanupFixture fixture = new CleanupFixture();
    private CleanupTable table;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        table = fixture.table("file://" + folder + "/t");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "2", "3"})
    void removesOnS3ExactlyWhatTheDryRunNamed(String formatVersion) {
        CleanupTable table = fixture.table(SharedServers.newBucket() + "/t", "format-version", formatVersion);
        DataFile dead = table.append();
        table.append();
        table.delete(dead);
        Set<String> before = table.stored();

        Map<String, Object> preview = fixture.expiring(table).dry().run(fixture.expiry);
        assertThat(table.stored()).isEqualTo(before);
        Map<String, Object> result = fixture.expireAll(table);

        before.removeAll(table.stored());
        assertThat(preview.get("locations")).isEqualTo(List.copyOf(before));
        assertThat(result)
                .containsEntry("snapshotsExpired", 2)
                .containsEntry("filesByKind", Map.of("data", 1L, "manifests", 1L, "manifestLists", 2L))
                .containsEntry("bytesRemoved", preview.get("bytesRemoved"));
        assertThat(table.content()).isEqualTo(table.needed()).doesNotContain(dead.location());
    }

    @Test
    void byDefaultKeepsSevenDaysAndTenSnapshots() {
        table.commit(12);
        fixture.passDays(6);
        assertThat(fixture.job(table).run(fixture.expiry)).containsEntry("snapshotsExpired", 0);
        fixture.passDays(1);
        assertThat(fixture.job(table).run(fixture.expiry)).containsEntry("snapshotsExpired", 2);
        assertThat(table.snapshots()).hasSize(10);
    }

    @Test
    void aTagAndABranchsOwnRetentionHoldWhileAThirdRefAgesOut() {
        DataFile tagged = table.append();
        long tag = table.head();
        table.delete(tagged);
        DataFile aged = table.append();
        table.iceberg()
                .manageSnapshots()
                .createTag("audit", tag)
                .createTag("brief", table.head())
                .setMaxRefAgeMs("brief", 1)
                .commit();
        table.delete(aged);
        table.iceberg()
                .manageSnapshots()
                .createBranch("work")
                .setMinSnapshotsToKeep("work", 2)
                .commit();
        DataFile onBranch = table.newFile();
        table.iceberg().newAppend().appendFile(onBranch).toBranch("work").commit();
        table.iceberg().newDelete().deleteFile(onBranch).toBranch("work").commit();
        table.append();

        assertThat(fixture.expireAll(table)).containsEntry("refsRemoved", Set.of("brief"));

        assertThat(table.iceberg().refs()).containsOnlyKeys("main", "audit", "work");
        assertThat(table.snapshots()).hasSize(4);
        assertThat(table.content())
                .isEqualTo(table.needed())
                .contains(tagged.location(), onBranch.location())
                .doesNotContain(aged.location());
    }

    @Test
    void theFilesOfACherryPickedSnapshotOutliveIt() {
        table.append();
        DataFile picked = table.newFile();
        table.iceberg().newAppend().appendFile(picked).stageOnly().commit();
        long staged = table.snapshots().get(1);
        table.append();
        table.iceberg().manageSnapshots().cherrypick(staged).commit();

        fixture.expireAll(table);

        assertThat(table.snapshots()).hasSize(1).doesNotContain(staged);
        assertThat(table.content()).isEqualTo(table.needed()).contains(picked.location());
    }

    @Test
    void expiringTheSnapshotThatDeletedAFileKeepsItForAnEarlierOne() {
        DataFile file = table.append();
        table.iceberg().manageSnapshots().createTag("first", table.head()).commit();
        table.delete(file);
        table.append();

        assertThat(fixture.expireAll(table)).containsEntry("snapshotsExpired", 1);
        assertThat(table.content()).isEqualTo(table.needed()).contains(file.location());
    }

    @Test
    void aSnapshotThatIsTaggedJustBeforeTheCommitSurvivesWithItsFiles() {
        DataFile file = table.append();
        long first = table.head();
        table.delete(file);

        Map<String, Object> result = fixture.expiring(table)
                .at(
                        "committing",
                        () -> table.iceberg()
                                .manageSnapshots()
                                .createTag("late", first)
                                .commit())
                .run(fixture.expiry);

        assertThat(result).containsEntry("snapshotsExpired", 0).containsEntry("filesNeededAgain", 3L);
        assertThat(table.content()).isEqualTo(table.needed()).contains(file.location());
    }

    @Test
    void aFileThatIsAddedAgainAfterTheCommitStays() {
        DataFile file = table.append();
        table.delete(file);
        fixture.expiring(table)
                .at("deleting", () -> table.append(List.of(file)))
                .run(fixture.expiry);
        assertThat(table.content()).isEqualTo(table.needed()).contains(file.location());
    }

    @ParameterizedTest
    @CsvSource({"flink.job-id,a1", "kafka.connect.offsets.control.sink,{}", "spark.sql.streaming.queryId,q"})
    void aStreamingWritersLastCommitIsHeldUntilItRetires(String key, String value) {
        table.append();
        table.iceberg().newAppend().appendFile(table.newFile()).set(key, value).commit();
        long writers = table.head();
        table.append();
        table.append();

        assertThat(fixture.expireAll(table).get("heldForWriters"))
                .asInstanceOf(list(ExpiryPlan.Hold.class))
                .singleElement()
                .satisfies(hold -> {
                    assertThat(hold.version()).isEqualTo(Long.toString(writers));
                    assertThat(hold.until()).isAfter(fixture.clock.instant().plus(Duration.ofDays(29)));
                });
        assertThat(table.snapshots()).hasSize(3).startsWith(writers);

        fixture.passDays(30);
        fixture.expireAll(table);
        assertThat(table.snapshots()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void afterACrashAmidTheDeletesTheStoredListIsFinished(boolean byTheSameJob) {
        DataFile dead = table.append();
        table.delete(dead);
        TestJob job = fixture.expiring(table);
        fixture.storage.before = (operation, location) -> {
            if (operation == Operation.DELETE && location.endsWith(".avro")) {
                throw new DredgeException(ErrorCode.UNAVAILABLE, "The process died");
            }
        };
        assertFails(ErrorCode.UNAVAILABLE, "died", () -> fixture.expiry.run(job));
        assertThat(table.snapshots()).hasSize(1);
        assertThat(table.content())
                .doesNotContain(dead.location())
                .hasSize(table.needed().size() + 2);

        fixture.storage.heal();
        if (byTheSameJob) {
            assertThat(fixture.expiry.run(job.again()))
                    .containsEntry("snapshotsExpired", 1)
                    .containsEntry("filesRemoved", 3L);
        } else {
            fixture.job(table).run(fixture.sweep);
        }
        assertThat(table.content()).isEqualTo(table.needed());
    }

    @Test
    void aCopyOfTheMetadataGoesWithItsVersionOrADayAfterTheNextCopy() throws IOException {
        table.commit(4);
        List<String> copies = table.snapshots().stream()
                .map(id -> CleanupTable.write(
                        MirrorLocations.folderFor(table.ref.location(), id.toString()) + "/metadata/v1.metadata.json"))
                .toList();
        for (int i = 0; i < copies.size(); i++) {
            Instant written = Instant.now().minus(Duration.ofHours(copies.size() - i));
            Files.setLastModifiedTime(Path.of(Locations.path(copies.get(i))), FileTime.from(written));
        }

        fixture.job(table, Map.of("olderThan", "0s", "retainLast", 3)).run(fixture.expiry);
        assertThat(table.stored()).doesNotContain(copies.get(0)).containsAll(copies.subList(1, 4));

        fixture.passDays(4);
        fixture.removeOrphans(table);
        assertThat(table.stored()).containsAll(copies.subList(1, 4));
        fixture.job(table).run(fixture.expiry);
        assertThat(table.stored()).filteredOn(copies::contains).containsExactly(copies.get(3));
    }

    @Test
    void aListWhoseCommitNeverLandedDeletesNothing() {
        table.delete(table.append());
        Set<String> before = table.stored();
        TestJob job = fixture.expiring(table);
        assertFails(
                ErrorCode.FENCED,
                "",
                () -> job.at("committing", () -> job.fenced = true).run(fixture.expiry));

        assertThat(fixture.job(table).run(fixture.sweep)).containsEntry("listsFinished", 1);
        assertThat(table.stored()).isEqualTo(before);
    }

    @Test
    void filesThatStorageRefusesAreReportedAndNeverCounted() {
        List<DataFile> files = Stream.generate(table::newFile).limit(2_500).toList();
        table.append(files);
        table.iceberg()
                .newDelete()
                .deleteFromRowFilter(Expressions.alwaysTrue())
                .commit();
        Stream.of(7, 1_200, 2_499)
                .forEach(at -> fixture.storage.undeletable.add(files.get(at).location()));

        assertFails(
                ErrorCode.STORAGE_FAILED, "3 files could not be removed (2499 were)", () -> fixture.expireAll(table));
        assertThat(fixture.meters
                        .counter("dredge.cleanup.failures", "reason", "expired")
                        .count())
                .isEqualTo(3);

        fixture.storage.heal();
        fixture.job(table).run(fixture.sweep);
        assertThat(table.content()).isEqualTo(table.needed());
    }
}
