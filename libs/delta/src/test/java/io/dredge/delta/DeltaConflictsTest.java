package io.dredge.delta;

import static io.dredge.tables.contract.Person.people;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.tables.contract.Maintenance;
import io.dredge.tables.contract.Maintenance.PreparedCompaction;
import io.dredge.tables.contract.Person;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which commits of writers, made while a compaction of two partitions runs, keep which of its groups out. */
class DeltaConflictsTest {
    private KernelTable table;
    private Maintenance dredge;
    private PreparedCompaction compaction;

    @BeforeEach
    void prepareCompaction(@TempDir Path folder, @TempDir Path scratch) {
        table = new KernelTable(folder, Map.of("delta.enableDeletionVectors", "true"));
        dredge = table.dredge(scratch);
        table.append(people(0, 4));
        table.append(people(4, 8));
        compaction = dredge.prepareCompaction(Map.of());
    }

    @Test
    void anAppendKeepsNoGroupOut() {
        table.append(people(8, 10));

        assertThat(dredge.commit(compaction).refused()).isEmpty();
        assertThat(table.dataFiles()).hasSize(4);
        assertThat(table.rows()).isEqualTo(people(0, 10));
    }

    @Test
    void aNewDeletionVectorKeepsOnlyItsOwnGroupOut() {
        table.delete(Person.of(2));

        assertThat(dredge.commit(compaction).refused()).hasSize(1);
        assertThat(table.dataFiles()).hasSize(3);
        assertThat(table.rows()).isEqualTo(people(0, 8, 2));
    }

    @Test
    void anotherCompactionOfTheSameFilesDoublesNoRow() {
        dredge.compact(Map.of());

        assertThat(dredge.commit(compaction).refused()).containsExactly(0, 1);
        assertThat(table.rows()).isEqualTo(people(0, 8));
    }

    @Test
    void aChangeOfTheTablesSettingsKeepsEveryGroupOut() {
        table.setProperty("delta.columnMapping.mode", "name");
        String version = table.version();

        assertThat(dredge.commit(compaction).refused()).containsExactly(0, 1);
        assertThat(table.version()).isEqualTo(version);
    }

    @Test
    void theCommitIsRefusedIfTheLogNoLongerShowsWhatWritersDid() throws IOException {
        table.delete(Person.of(2));
        table.append(people(8, 10));
        table.checkpoint();
        table.cutLogBefore(4);

        assertThatThrownBy(() -> dredge.commit(compaction))
                .isInstanceOfSatisfying(
                        DredgeException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.COMMIT_REFUSED));
        assertThat(table.rows()).isEqualTo(people(0, 10, 2));
    }
}
