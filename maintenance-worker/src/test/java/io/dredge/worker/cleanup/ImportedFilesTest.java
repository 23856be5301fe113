package io.dredge.worker.cleanup;

import static io.dredge.worker.cleanup.CleanupFixture.JDBC;
import static io.dredge.worker.cleanup.CleanupFixture.STORAGE;
import static io.dredge.worker.cleanup.CleanupFixture.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.dredge.core.cleanup.Locations;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.TableRef;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.util.JsonUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table in another folder reads files that their own table no longer needs. */
class ImportedFilesTest {
    private final CleanupFixture fixture = new CleanupFixture();
    private CleanupTable owner;
    private CleanupTable importer;
    private List<DataFile> files;

    @BeforeEach
    void createTables(@TempDir Path folder) {
        owner = fixture.table("file://" + folder + "/owner");
        importer = fixture.table("file://" + folder + "/importer");
        files = owner.commit(3);
    }

    @Test
    void theyStayThroughExpiryAndOrphanCleanupUntilTheImporterLetsGo() {
        DataFile imported = files.get(0);
        importer.append(List.of(imported));
        files.forEach(owner::delete);

        assertThat(fixture.expiring(owner).dry().run(fixture.expiry)).containsEntry("filesReadByOtherTables", 1L);
        fixture.expireAll(owner);
        fixture.passDays(4);
        fixture.job(owner, Map.of("trashFor", "0s")).run(fixture.orphans);
        assertThat(owner.stored())
                .contains(imported.location())
                .doesNotContain(files.get(1).location());

        importer.delete(imported);
        fixture.expireAll(importer);
        assertThat(owner.stored()).contains(imported.location());
        fixture.removeOrphans(owner);
        assertThat(owner.stored()).doesNotContain(imported.location());
    }

    @Test
    void anImportIsSeenThatLandsBetweenAnExpirysCommitAndItsDeletions() {
        importer.append();
        files.forEach(owner::delete);

        fixture.expiring(owner)
                .at("deleting", () -> {
                    importer.append(List.of(files.get(0)));
                    importer.append();
                    JDBC.sql("update managed_table set commit_count = commit_count + 2 where key = ?")
                            .param(importer.ref.key())
                            .update();
                })
                .run(fixture.expiry);

        assertThat(owner.stored())
                .contains(files.get(0).location())
                .doesNotContain(files.get(1).location());
    }

    @Test
    void cleanupWaitsOutALongOutageOfAnImporterThatWasNeverSearched() {
        importer.append(List.of(files.get(0)));
        files.forEach(owner::delete);
        fixture.onSearch = this::failOnTheImporter;
        for (int attempt = 0; attempt < 12; attempt++) {
            assertFails(ErrorCode.UNAVAILABLE, importer.ref.id(), () -> fixture.expireAll(owner));
        }
        assertFails(ErrorCode.UNAVAILABLE, "disconnect it", () -> fixture.removeOrphans(owner));

        fixture.onSearch = ref -> {};
        fixture.expireAll(owner);

        assertThat(owner.stored())
                .contains(files.get(0).location())
                .doesNotContain(files.get(1).location());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "delete from managed_table where key = ?",
                "update managed_table set dropped_at = now(), kept_until = now() + interval '7 days' where key = ?"
            })
    void cleanupGoesOnOnceTheTableThatIsOutOfReachIsGivenUp(String givingUp) {
        files.forEach(owner::delete);
        fixture.onSearch = this::failOnTheImporter;
        assertFails(ErrorCode.UNAVAILABLE, importer.ref.id(), () -> fixture.expireAll(owner));

        JDBC.sql(givingUp).param(importer.ref.key()).update();
        for (int attempt = 0; attempt < 4; attempt++) {
            assertThat(catchThrowable(() -> fixture.expireAll(owner)))
                    .satisfiesAnyOf(
                            failure -> assertThat(failure).isNull(),
                            failure -> assertThat(failure).hasMessageContaining(importer.ref.id()));
        }
        fixture.expireAll(owner);

        assertThat(owner.stored()).doesNotContain(files.get(0).location());
    }

    @Test
    void aDamagedOldVersionHidesNoImportAndStopsOnlyTheOwnersCleanup(@TempDir Path folder) {
        importer.append();
        String oldList = importer.iceberg().currentSnapshot().manifestListLocation();
        importer.append(List.of(files.get(0)));
        STORAGE.delete(List.of(oldList));
        files.forEach(owner::delete);
        CleanupTable unrelated = fixture.table("file://" + folder + "/unrelated");
        DataFile dead = unrelated.append();
        unrelated.delete(dead);

        fixture.expireAll(unrelated);
        assertFails(ErrorCode.FILE_NOT_FOUND, importer.ref.id(), () -> fixture.expireAll(owner));
        assertFails(ErrorCode.FILE_NOT_FOUND, "disconnect it", () -> fixture.removeOrphans(owner));

        assertThat(unrelated.stored()).doesNotContain(dead.location());
        assertThat(owner.stored()).contains(files.get(0).location());
    }

    @Test
    void aTableWhoseFilesAreGoneStopsNoCleanup() {
        importer.append(List.of(files.get(0)));
        STORAGE.delete(List.copyOf(importer.stored()));
        files.forEach(owner::delete);

        fixture.expireAll(owner);

        assertThat(owner.stored()).doesNotContain(files.get(0).location());
    }

    @Test
    void anImporterThatExpiresWhileItIsSearchedIsReadAgain() {
        importer.append(List.of(files.get(0)));
        importer.append();
        files.forEach(owner::delete);
        fixture.onSearch = expiringTheImporterOnce();

        assertThat(fixture.expiring(owner).dry().run(fixture.expiry)).containsEntry("filesReadByOtherTables", 1L);
    }

    @Test
    void anImporterThatExpiresWhileItIsCheckedIsNotTakenForDamaged() {
        importer.append(List.of(files.get(0)));
        importer.append();
        files.forEach(owner::delete);
        fixture.onLoad = expiringTheImporterOnce();

        assertFails(ErrorCode.UNAVAILABLE, importer.ref.id(), () -> fixture.expireAll(owner));
        fixture.expireAll(owner);

        assertThat(owner.stored()).contains(files.get(0).location());
    }

    @Test
    void anImportIsSeenInWhateverOrderTheSnapshotsAreListed() throws IOException {
        importer.append();
        fixture.expireAll(owner);
        importer.append(List.of(files.get(0)));
        File metadata = new File(
                Locations.path(importer.iceberg().operations().current().metadataFileLocation()));
        JsonNode json = JsonUtil.mapper().readTree(metadata);
        ArrayNode snapshots = (ArrayNode) json.get("snapshots");
        snapshots.add(snapshots.remove(0));
        JsonUtil.mapper().writeValue(metadata, json);
        files.forEach(owner::delete);

        fixture.expireAll(owner);

        assertThat(owner.stored()).contains(files.get(0).location());
    }

    @Test
    void aTableThatHasNotChangedIsNotReadAgain() {
        fixture.passDays(8);
        fixture.job(owner, Map.of("retainLast", 2)).run(fixture.expiry);
        assertThat(fixture.indexed).contains(importer.ref);
        fixture.indexed.clear();

        assertThat(fixture.job(owner, Map.of("retainLast", 1)).run(fixture.expiry))
                .containsEntry("snapshotsExpired", 1);

        assertThat(fixture.indexed).doesNotContain(importer.ref, owner.ref);
    }

    @Test
    void anImporterThatCannotBeReadStopsTheOwnersCleanup() {
        importer.append(List.of(files.get(0)));
        fixture.expireAll(owner);
        files.forEach(owner::delete);
        STORAGE.delete(List.of(importer.iceberg().currentSnapshot().manifestListLocation()));

        assertFails(ErrorCode.FILE_NOT_FOUND, importer.ref.id(), () -> fixture.expireAll(owner));

        assertThat(owner.stored()).contains(files.get(0).location());
    }

    private void failOnTheImporter(TableRef ref) {
        if (ref.key().equals(importer.ref.key())) {
            throw new DredgeException(ErrorCode.STORAGE_FAILED, "Slow down");
        }
    }

    private Consumer<TableRef> expiringTheImporterOnce() {
        AtomicBoolean done = new AtomicBoolean();
        return ref -> {
            if (ref.equals(importer.ref) && !done.getAndSet(true)) {
                importer.iceberg()
                        .expireSnapshots()
                        .expireOlderThan(Long.MAX_VALUE)
                        .commit();
            }
        };
    }
}
