package io.dredge.hudi;

import static io.dredge.hudi.TestTable.people;
import static org.apache.hudi.common.model.HoodieTableType.COPY_ON_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.inspection.Finding;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hudi.common.util.Option;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A bucket index shows by its files, whatever the table's file ids look like. */
class IndexFilesTest {
    @ParameterizedTest
    @CsvSource({
        "consistent_hashing_metadata/eu/%s.hashing_meta, consistent hashing",
        "partition_bucket_index_meta/configs/%s.hashing_config, number of buckets has changed"
    })
    void noJoinScheduledClusteringOrRollbackGivesItsRowsANewFileGroup(
            String indexFile, String reason, @TempDir Path folder) {
        TestTable table = new TestTable(folder, COPY_ON_WRITE);
        table.upsert(people(0, 1, 1, "first"));
        String version = table.upsert(people(2, 3, 1, "first"));
        table.compact(Map.of("minInputFiles", 2));
        String resized = table.upsert(people(4, 5, 1, "second"));
        table.storage.write(
                table.ref.location() + "/.hoodie/.bucket_index/" + indexFile.formatted(resized), new byte[0]);

        assertThat(table.prepare(Map.of("minInputFiles", 2)).batch()).isEmpty();
        assertThatThrownBy(() -> table.dredge().rollBackTo(version, false)).hasMessageContaining(reason);

        try (var writer = table.writer()) {
            assertThat(writer.scheduleClustering(Option.empty()).isPresent()).isTrue();
        }
        assertThat(table.prepare(Map.of()).batch()).isEmpty();
        assertThat(table.load()
                        .health()
                        .inspect(CompactionOptions.DEFAULTS, null)
                        .extras()
                        .findings())
                .extracting(Finding::code)
                .containsExactly("writers_plans");
    }
}
