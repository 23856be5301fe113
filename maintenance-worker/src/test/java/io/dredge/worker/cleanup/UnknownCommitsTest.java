package io.dredge.worker.cleanup;

import static io.dredge.worker.cleanup.CleanupFixture.STORAGE;
import static io.dredge.worker.cleanup.CleanupFixture.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.error.ErrorCode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Storage holds metadata that the catalog does not: the catalog was restored, or a writer goes around it. */
class UnknownCommitsTest {
    private final CleanupFixture fixture = new CleanupFixture();
    private CleanupTable table;
    private DataFile first;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        table = fixture.table("file://" + folder, "write.metadata.previous-versions-max", "2");
        first = table.append();
    }

    @Test
    void aCommitAheadOfTheCatalogStopsBothJobsUntilItIsGivenUp() {
        DataFile lost = table.append();
        table.append();
        forget(4, 3);
        fixture.passDays(4);
        Set<String> before = table.stored();

        assertFails(ErrorCode.NEEDS_CONFIRMATION, "v4-lost", () -> fixture.removeOrphans(table));
        assertFails(ErrorCode.NEEDS_CONFIRMATION, "ignoreUnknownMetadata", () -> fixture.expireAll(table));
        assertThat(table.stored()).isEqualTo(before);

        fixture.job(table, Map.of("ignoreUnknownMetadata", true)).run(fixture.orphans);
        assertThat(table.content()).isEqualTo(table.needed()).doesNotContain(lost.location());
    }

    @Test
    void oneLostCommitStaysWholeThroughManyCleanupsWhileWritersGoOn() {
        table.append();
        Set<String> ofLostCommit = table.filesOf(table.head());
        String lost = forget(3).get(0);
        table.delete(first);

        for (int round = 0; round < 3; round++) {
            table.commit(3);
            fixture.passDays(4);
            Map<String, Object> result = fixture.expireAll(table);
            assertThat(result).containsEntry("heldForUnknownMetadata", List.of(lost));
            assertThat(result.get("nextStep")).asString().contains("remove-orphans", "ignoreUnknownMetadata=true");
            fixture.job(table, Map.of("trashFor", "0s")).run(fixture.orphans);
        }

        assertThat(table.stored()).containsAll(ofLostCommit).contains(lost);
        fixture.job(table, Map.of("ignoreUnknownMetadata", true)).run(fixture.orphans);
        assertThat(table.content()).isEqualTo(table.needed());
        assertThat(fixture.expireAll(table)).doesNotContainKey("nextStep");
    }

    @Test
    void aFailedCommitStopsNothingOnceItsParentHasLeftTheLogAndItsAncestorsHaveExpired() {
        table.append();
        String failed = forget(3).get(0);
        table.commit(4);
        table.iceberg()
                .expireSnapshots()
                .expireOlderThan(Long.MAX_VALUE)
                .cleanupLevel(org.apache.iceberg.ExpireSnapshots.CleanupLevel.NONE)
                .commit();

        assertThat(fixture.expireAll(table).get("heldForUnknownMetadata"))
                .asString()
                .contains(failed);
    }

    @Test
    void aCommitThatLostItsRaceHoldsNothing() {
        table.append();
        STORAGE.delete(List.of(table.iceberg().currentSnapshot().manifestListLocation()));
        String failed = forget(3).get(0);
        table.append();
        fixture.passDays(4);

        fixture.removeOrphans(table);

        assertThat(table.content()).isEqualTo(table.needed());
        assertThat(table.stored()).doesNotContain(failed);
    }

    /** Renames these metadata files so that the table's folder no longer counts them as its versions. */
    private List<String> forget(Integer... versions) {
        String folder = Locations.canonical(table.ref.location()) + "/metadata/v";
        return List.of(versions).stream()
                .map(version -> {
                    STORAGE.move(folder + version + ".metadata.json", folder + version + "-lost.metadata.json");
                    return folder + version + "-lost.metadata.json";
                })
                .toList();
    }
}
