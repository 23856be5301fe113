package io.dredge.hudi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.evolution.SchemaChange;
import io.dredge.core.history.Rollback;
import io.dredge.core.history.Shape;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hudi.common.model.HoodieTableType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperationsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"MERGE_ON_READ, version=6", "MERGE_ON_READ, version=9", "COPY_ON_WRITE, version=8"})
    void aRollbackCrossesACompactionAndCanItselfBeRolledBack(HoodieTableType type, String version) {
        TestTable table = new TestTable(folder, type, version, "hoodie.metadata.enable=true");
        table.upsert(TestTable.people(0, 10, 1, "first"));
        String wanted = table.upsert(TestTable.people(8, 20, 2, "second"));
        List<TestTable.Person> then = table.rows();
        table.delete(TestTable.people(0, 3, 3, ""));
        table.compact(Map.of("minInputFiles", 2));
        String last = table.upsert(TestTable.people(18, 25, 9, "third"));
        List<TestTable.Person> later = table.rows();

        table.load().history().rollbackTo(wanted).check();
        assertThat(table.rows()).isEqualTo(later);
        table.dredge().rollBackTo(wanted, false);
        assertThat(table.rows()).isEqualTo(then);
        table.dredge().rollBackTo(last, false);
        assertThat(table.rows()).isEqualTo(later);

        table.expire(1);
        assertThatThrownBy(() -> table.dredge().rollBackTo(wanted, false)).hasMessageContaining("has been cleaned");
        assertThat(table.rows()).isEqualTo(later);
    }

    @Test
    void aClusteringIsUndoneUnlessItsFilesHaveChanged() {
        TestTable table = new TestTable(folder, HoodieTableType.COPY_ON_WRITE);
        table.upsert(TestTable.people(0, 10, 1, "first"));
        table.upsert(TestTable.people(10, 20, 1, "first"));
        table.compact(Map.of("minInputFiles", 2));
        String clustering = table.load().version().orElseThrow();
        table.upsert(TestTable.people(20, 22, 1, "first"));

        table.dredge().undo(clustering, false);

        assertThat(table.rows()).isEqualTo(TestTable.people(0, 22, 1, "first"));
        assertThatThrownBy(() -> table.load().history().undoOf(clustering).check())
                .hasMessageContaining("later commits have changed");
    }

    @Test
    void aRollbackWritesItsFilesBeforeItsCommitAndWithdrawsOnlyItsOwnInstant() {
        TestTable table = new TestTable(folder, HoodieTableType.COPY_ON_WRITE);
        String first = table.upsert(TestTable.people(0, 2, 1, "first"));
        table.upsert(TestTable.people(2, 4, 2, "second"));
        var compaction = table.prepare(Map.of("minInputFiles", 2));
        Rollback withdrawn = table.load().history().rollbackTo(first);
        withdrawn.withdraw(withdrawn.start().mark());
        assertThat(table.commit(compaction)).isEmpty();

        Rollback rollback = table.load().history().rollbackTo(first);
        Rollback.Started started = rollback.start();
        String instant = table.state().pending().get(0).requestedTime();
        List<String> written = started.files().stream()
                .map(file -> table.load().history().rollbackTo(first).write(file.description()))
                .toList();
        rollback.commit(started.mark(), written);

        assertThat(table.state().head()).contains(instant);
        assertThat(table.rows()).isEqualTo(TestTable.people(0, 2, 1, "first"));
    }

    @Test
    void aClusteringThatAWriterHasBegunToRollBackIsRefused() {
        TestTable table = new TestTable(folder, HoodieTableType.COPY_ON_WRITE);
        table.upsert(TestTable.people(0, 1, 1, "first"));
        table.upsert(TestTable.people(2, 3, 1, "first"));
        var compaction = table.prepare(Map.of("minInputFiles", 2));
        String instant = table.beginRollback();

        assertThat(table.commit(compaction)).containsExactly(0);
        assertThat(table.state().commits()).doesNotContainKey(instant);
        assertThat(table.state().pending()).isEmpty();
        assertThat(table.rows()).hasSize(2);
    }

    @Test
    void aRollbackYieldsToARunningWrite() {
        TestTable table = new TestTable(folder, HoodieTableType.COPY_ON_WRITE);
        String first = table.upsert(TestTable.people(0, 2, 1, "first"));
        table.upsert(TestTable.people(0, 2, 2, "second"));

        table.write(
                TestTable.people(0, 2, 3, "running"),
                List.of(),
                () -> assertThatThrownBy(() -> table.dredge().rollBackTo(first, false))
                        .hasMessageContaining("running write"));

        assertThat(table.rows()).isEqualTo(TestTable.people(0, 2, 3, "running"));
    }

    @Test
    void textInThePartitionOfNullsIsNotShownToIcebergReaders() {
        TestTable table = new TestTable(folder, HoodieTableType.COPY_ON_WRITE);
        table.upsert(List.of(new TestTable.Person(1, null, 1, null, "__HIVE_DEFAULT_PARTITION__")));

        assertThatThrownBy(() -> table.load().mirror().files(file -> {}))
                .hasMessageContaining("region holds empty text");
    }

    @Test
    void schemaChangesAreMadeAllOrNone() {
        TestTable table = new TestTable(folder, HoodieTableType.COPY_ON_WRITE);
        table.upsert(TestTable.people(0, 2, 1, "first"));
        SchemaChange add = new SchemaChange(SchemaChange.Action.ADD, "home", "struct<zip:int>", null, "Where");
        Map.of(
                        "not available in the format hudi",
                        new SchemaChange(SchemaChange.Action.DROP, "name", null, null, null),
                        "the record key",
                        new SchemaChange(SchemaChange.Action.WIDEN, "id", "long", null, null),
                        "cannot be widened",
                        new SchemaChange(SchemaChange.Action.WIDEN, "name", "long", null, null),
                        "cannot be the name",
                        new SchemaChange(SchemaChange.Action.ADD, "a b", "int", null, null),
                        "already",
                        new SchemaChange(SchemaChange.Action.ADD, "NAME", "int", null, null))
                .forEach((cause, bad) -> assertThatThrownBy(
                                () -> table.load().evolution().changeSchema(List.of(add, bad), false))
                        .hasMessageContaining(cause));
        assertThat(table.load().evolution().shape().columns()).hasSize(5);

        table.load()
                .evolution()
                .changeSchema(
                        List.of(
                                add,
                                new SchemaChange(SchemaChange.Action.WIDEN, "home.zip", "long", null, null),
                                new SchemaChange(SchemaChange.Action.ADD, "home.tags", "list<string>", null, null)),
                        false);

        assertThat(table.load().evolution().shape().columns())
                .last()
                .isEqualTo(new Shape.Column("home", "struct<zip:long,tags:list<string>>", false, "Where"));
        assertThat(table.rows()).isEqualTo(TestTable.people(0, 2, 1, "first"));
    }
}
