package io.dredge.hudi;

import static io.dredge.hudi.TestTable.people;
import static org.apache.hudi.common.model.HoodieTableType.COPY_ON_WRITE;
import static org.apache.hudi.common.model.HoodieTableType.MERGE_ON_READ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.error.DredgeException;
import io.dredge.core.inspection.Finding;
import io.dredge.hudi.TestTable.Person;
import io.dredge.hudi.client.HudiExceptionTranslator;
import io.dredge.hudi.client.HudiFiles;
import io.dredge.hudi.commit.PendingInstants;
import io.dredge.hudi.compaction.RepeatedKeyCheck;
import io.dredge.hudi.state.FixedFileGroups;
import io.dredge.hudi.state.FlinkWriter;
import io.dredge.hudi.state.HudiFileSlice;
import io.dredge.hudi.state.HudiTableState;
import io.dredge.tables.contract.Maintenance.PreparedCompaction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieRecordLocation;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hudi's Java client writes these tables, and the tests add the traces that Hudi's Flink sink leaves. */
class FlinkTracesTest {
    private static final Map<String, Object> JOIN = Map.of("minInputFiles", 2);

    @TempDir
    Path folder;

    private TestTable table;

    @Test
    void anUpdateToARememberedFileGroupIsReadAfterACompaction() {
        table = new TestTable(folder, MERGE_ON_READ);
        table.upsert(List.of(Person.of(0, 1, "first")));
        HudiFileSlice remembered = table.state().currentSlices().get(0);
        table.upsert(List.of(Person.of(2, 1, "first")));
        table.write(List.of(Person.of(0, 2, "logged")), List.of(), this::emptyTheInflightFile);

        table.compact(Map.of("minInputFiles", 2, "strategy", "sort", "columns", List.of("id")));

        assertThat(table.state().currentSlices())
                .hasSize(2)
                .allMatch(slice -> slice.logs().isEmpty());
        assertThat(table.prepare(JOIN).batch()).isEmpty();
        assertThat(findings()).containsExactly("fixed_file_groups");
        assertThatThrownBy(() -> table.prepare(Map.of("strategy", "sort", "columns", List.of("id"))))
                .hasMessageContaining("Flink");
        try (var writer = table.writer()) {
            HoodieRecord<IndexedRecord> update = table.record(Person.of(0, 3, "later"), false);
            update.unseal();
            update.setCurrentLocation(new HoodieRecordLocation("U", remembered.fileId()));
            String instant = writer.startCommit();
            table.state().timeline().transitionRequestedToInflight(HoodieTimeline.DELTA_COMMIT_ACTION, instant);
            writer.commit(instant, writer.upsertPreppedRecords(List.of(update), instant));
        }
        assertThat(table.rows()).containsExactly(Person.of(0, 3, "later"), Person.of(2, 1, "first"));

        table.setProperty(FlinkWriter.RETIRED, "true");
        table.compact(JOIN);
        assertThat(table.state().currentSlices()).hasSize(1);
    }

    @Test
    void aJobThatStartsDuringAJoinKeepsItsFileGroupsUntilItShowsThatItOnlyAppends() {
        table = new TestTable(folder, COPY_ON_WRITE);
        table.upsert(people(0, 1, 1, "first"));
        table.upsert(people(2, 3, 1, "first"));
        PreparedCompaction join = table.prepare(JOIN);
        startAJob();

        assertThat(table.commit(join)).hasSize(1);
        assertThat(table.state().currentSlices()).hasSize(2);

        try (var writer = table.writer()) {
            String instant = writer.startCommit();
            var written = writer.insert(List.of(table.record(Person.of(4, 1, "appended"), false)), instant);
            emptyTheInflightFile();
            writer.commit(instant, written);
        }
        assertThat(new FixedFileGroups(table.state()).ids()).isEmpty();
    }

    @Test
    void aWriteThatACheckpointMayHoldIsNeitherOvertakenNorRolledBack() {
        table = new TestTable(folder, COPY_ON_WRITE);
        table.upsert(people(0, 1, 1, "first"));
        startAJob();
        String instant = table.failWrite(people(0, 1, 2, "checkpointed"));
        age(emptyTheInflightFile());

        table.expire(1);

        HudiTableState state = table.state();
        assertThat(state.pending(instant)).isPresent();
        assertThat(new PendingInstants(state).contested())
                .accepts(state.currentSlices().get(0).groupId());
        assertThat(findings()).containsExactly("suspended_writes", "fixed_file_groups");

        table.write(people(1, 2, 1, "restored"), List.of(), this::emptyTheInflightFile);
        table.expire(1);
        assertThat(table.state().pending()).isEmpty();
    }

    @Test
    void anErasureWaitsForAWriteThatACheckpointMayHoldUntilItsFilesAreGivenUp() {
        table = new TestTable(folder, COPY_ON_WRITE);
        table.upsert(people(0, 1, 1, "first"));
        startAJob();
        String instant = table.failWrite(people(0, 1, 2, "checkpointed"));
        age(emptyTheInflightFile());
        String pattern = "eu/[^.].*_" + instant + "\\.parquet";
        List<String> files =
                List.of(table.ref.location() + "/" + table.files(pattern).get(0));

        assertThat(table.load().erasure().uncommittable(files)).isEmpty();
        assertThat(table.load().erasure().retire(List.of(table.ref.location() + "/export.csv")))
                .isTrue();
        assertThat(table.state().pending(instant)).isPresent();

        assertThat(table.load().erasure().retire(files)).isTrue();
        assertThat(table.state().pending()).isEmpty();
        assertThat(table.files(pattern)).isEmpty();
    }

    @Test
    void aRepeatedKeyIsMergedAgainOnlyBetweenAJobsWrites() {
        table = new TestTable(folder, MERGE_ON_READ);
        try (var writer = table.writer()) {
            String instant = writer.startCommit();
            List<Person> people = List.of(Person.of(0, 1, "first"), Person.of(0, 1, "twin"), Person.of(2, 1, "first"));
            writer.commit(
                    instant,
                    writer.insertPreppedRecords(
                            people.stream()
                                    .map(person -> table.record(person, false))
                                    .toList(),
                            instant));
        }
        table.write(List.of(Person.of(2, 2, "planned")), List.of(), this::emptyTheInflightFile);
        PreparedCompaction compaction = table.prepare(Map.of("rewriteAll", true));
        String planned = table.state().plans().compactions().keySet().iterator().next();
        table.write(List.of(Person.of(2, 3, "later")), List.of(), this::emptyTheInflightFile);

        table.write(List.of(Person.of(2, 4, "running")), List.of(), () -> {
            emptyTheInflightFile();
            assertThat(new RepeatedKeyCheck(table.state(), planned).areBeingWritten())
                    .isTrue();
        });

        assertThat(table.commit(compaction)).isEmpty();
        assertThat(table.state().pending()).isEmpty();
        assertThat(table.rows())
                .containsExactlyInAnyOrder(
                        Person.of(0, 1, "first"), Person.of(0, 1, "twin"), Person.of(2, 4, "running"));
    }

    @Test
    void logsWaitForThePlanOfAJobThatNeverPauses() {
        table = new TestTable(folder, MERGE_ON_READ, "version=6");
        table.upsert(people(0, 1, 1, "first"));
        table.write(people(0, 1, 2, "logged"), List.of(), this::emptyTheInflightFile);
        String messages = table.ref.location() + "/.hoodie/.aux/ckp_meta/";

        table.write(people(0, 1, 3, "running"), List.of(), () -> {
            emptyTheInflightFile();
            String instant = table.state().pending().get(0).requestedTime();
            table.storage.write(messages + instant + ".INFLIGHT", new byte[0]);
            assertThat(table.prepare(Map.of()).batch()).isEmpty();
            assertThat(findings()).contains("writer_schedules_compaction");
        });
        assertThat(new PendingInstants(table.state()).allowsSchedulingCompaction())
                .isFalse();

        HudiFiles.list(table.storage, messages).forEach(file -> age(file.location()));
        table.compact(Map.of());
        assertThat(table.state().currentSlices()).allMatch(slice -> slice.logs().isEmpty());
        assertThat(table.rows()).containsExactlyInAnyOrderElementsOf(people(0, 1, 3, "running"));
    }

    @Test
    void aPlanThatIsStillBeingWrittenIsReadAgainLater() {
        table = new TestTable(folder, MERGE_ON_READ, "version=6");
        String instant = table.state().meta().createNewInstantTime(false);
        table.storage.write(table.ref.location() + "/.hoodie/" + instant + ".compaction.requested", new byte[0]);

        assertThatThrownBy(() -> table.state().plans())
                .isInstanceOfSatisfying(
                        DredgeException.class,
                        failure -> assertThat(failure.code().isTransient()).isTrue());
    }

    @Test
    void aCommitThatIsStillBeingWrittenIsReadAgainLater() {
        table = new TestTable(folder, MERGE_ON_READ, "version=6");
        table.upsert(people(0, 1, 1, "first"));
        HudiTableState state = table.state();
        String instant = state.head().orElseThrow();
        String file = state.instantFile(state.commits().lastEntry().getValue());
        byte[] content = table.storage.readAll(file);
        HudiFiles.overwrite(table.storage, file, new byte[0]);
        assertThat(state.commit(instant).orElseThrow().files()).isEmpty();

        HudiFiles.overwrite(table.storage, file, content);

        assertThat(state.commit(instant).orElseThrow().files()).isNotEmpty();
    }

    private void startAJob() {
        String settings = table.ref.location() + "/.hoodie/.aux/view_storage_conf.properties";
        table.storage.write(settings, new byte[0]);
        age(settings);
    }

    private String emptyTheInflightFile() {
        HudiTableState state = table.state();
        String file = state.instantFile(state.pending().get(state.pending().size() - 1));
        HudiFiles.overwrite(table.storage, file, new byte[0]);
        return file;
    }

    private static void age(String file) {
        HudiExceptionTranslator.run(
                file,
                () -> Files.setLastModifiedTime(
                        Path.of(file.replaceFirst("^file:(//)?", "")),
                        FileTime.from(Instant.now().minusSeconds(3_600))));
    }

    private List<String> findings() {
        return table.load().health().inspect(CompactionOptions.DEFAULTS, null).extras().findings().stream()
                .map(Finding::code)
                .toList();
    }
}
