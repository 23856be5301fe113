package io.dredge.delta;

import static io.dredge.tables.contract.Person.people;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.delta.actions.FileAction;
import io.dredge.delta.log.CheckpointWriter;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.DeltaSnapshot;
import io.dredge.delta.log.LogListing;
import io.dredge.delta.log.LogReader;
import io.dredge.storage.LocalStorage;
import io.dredge.tables.contract.Person;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dredge replays a log to the same files as Delta Kernel, and each of the two reads the other's checkpoints. */
class LogReplayTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "1, delta.checkpointPolicy, classic",
        "2, delta.enableDeletionVectors, true",
        "3, delta.checkpointPolicy, v2"
    })
    void everyVersionOfARandomHistoryHasKernelsFilesAndRows(long seed, String property, String value)
            throws IOException {
        KernelTable table = new KernelTable(folder, Map.of(property, value));
        Random random = new Random(seed);
        List<Person> rows = new ArrayList<>();
        Map<Long, List<Path>> files = new TreeMap<>();
        Map<Long, Integer> counts = new TreeMap<>();
        for (long version = 1; version <= 8; version++) {
            if (version == 1 || random.nextInt(3) == 0) {
                List<Person> added = people(10 * version, 10 * version + 10);
                table.append(added);
                rows.addAll(added);
            } else {
                table.delete(rows.remove(random.nextInt(rows.size())));
            }
            if (version == 3) {
                table.checkpoint();
            } else if (version == 6) {
                new CheckpointWriter(log()).write(version, removed -> true);
            }
            files.put(version, table.dataFiles());
            counts.put(version, rows.size());
        }

        files.forEach((version, expected) -> assertState(log().at(version), expected, counts.get(version)));
        table.cutLogBefore(6);
        assertState(log().head(), files.get(8L), rows.size());
        assertThat(table.rows()).isEqualTo(rows);
        assertThatThrownBy(() -> log().at(4))
                .isInstanceOfSatisfying(
                        DredgeException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.VERSION_NOT_FOUND));
    }

    @ParameterizedTest
    @CsvSource({".checkpoint.parquet, ''", ".checkpoint.0000000001.0000000002.parquet, half"})
    void aCheckpointThatItsWriterDidNotFinishIsPassedOver(String ending, String content) throws IOException {
        KernelTable table = new KernelTable(folder, Map.of());
        table.append(people(0, 4));
        List<Path> files = table.dataFiles();

        Files.writeString(Path.of(LogListing.location(folder.toString(), 1, ending)), content);

        assertState(log().head(), files, 4);
    }

    @Test
    void aMissingCommitIsNamed() throws IOException {
        KernelTable table = new KernelTable(folder, Map.of());
        table.append(people(0, 1));
        table.append(people(1, 2));
        Path commit = Path.of(LogListing.commitLocation(folder.toString(), 1));

        Files.delete(commit);

        assertThatThrownBy(() -> log().head().forEachFile(file -> {}))
                .isInstanceOf(DredgeException.class)
                .hasMessageContaining(commit.toString());
    }

    @Test
    void aCompactionWritesACheckpointOnceTheIntervalHasPassed(@TempDir Path scratch) throws IOException {
        KernelTable table = new KernelTable(folder, Map.of("delta.checkpointInterval", "2"));
        table.append(people(0, 4));
        table.append(people(4, 8));

        table.dredge(scratch).compact(Map.of());

        table.cutLogBefore(3);
        assertThat(table.rows()).isEqualTo(people(0, 8));
        assertThat(table.dataFiles()).hasSize(2);
    }

    private DeltaLog log() {
        return DeltaLog.open(new LogReader(new LocalStorage()), "file://" + folder);
    }

    private static void assertState(DeltaSnapshot snapshot, List<Path> files, long rows) {
        List<FileAction> live = new ArrayList<>();
        snapshot.forEachFile(live::add);
        assertThat(live.stream().map(file -> Path.of(Locations.path(snapshot.locationOf(file)))))
                .containsExactlyInAnyOrderElementsOf(files);
        assertThat(live.stream()
                        .mapToLong(file -> snapshot.rowsIn(file) - file.deletedRows())
                        .sum())
                .isEqualTo(rows);
    }
}
