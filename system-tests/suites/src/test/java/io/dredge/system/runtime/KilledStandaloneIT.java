package io.dredge.system.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.embedded.EmbeddedPostgres;
import io.dredge.harness.Checkout;
import io.dredge.harness.DredgeProcess;
import io.dredge.harness.Installation;
import io.dredge.harness.ServiceProcess;
import io.dredge.storage.StoredFile;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class KilledStandaloneIT {
    private static final int ROWS = 40;
    private static final int GROUPS = 8;
    private static final int FINISHED = 3;

    private final Path data = Checkout.scratch("killed").resolve("data");

    @Test
    void aJobResumesAtItsUnfinishedFileGroups() throws SQLException {
        Installation before;
        Table table;
        String job;
        List<String> storedAtTheKill;
        try (DredgeProcess dredge = up();
                GroupGate gate = new GroupGate(new EmbeddedPostgres(data.resolve("postgres")).database(), FINISHED)) {
            before = dredge.installation();
            table = SmallFiles.create(before);
            SmallFiles.append(table, 0, ROWS);
            job = before.api().submit(table.name(), "compact", Map.of(), false);
            gate.awaitHeld(1);
            try (Stream<StoredFile> files = before.storage().list(table.location())) {
                storedAtTheKill = files.map(StoredFile::location).toList();
            }
            dredge.process().destroyForcibly().onExit().join();
        }

        try (DredgeProcess dredge = up()) {
            Installation after = dredge.installation();
            JsonNode ended = after.api().awaitJob(job);

            assertThat(ended.get("status").asString()).as(ended.toString()).isEqualTo("succeeded");
            assertThat(ended.get("attempts").asInt()).isEqualTo(2);
            table = SmallFiles.reload(after, table);
            assertThat(SmallFiles.ids(table)).isEqualTo(SmallFiles.upTo(ROWS));
            // The group at the gate may have been recorded as the gate fell.
            assertThat(SmallFiles.files(table))
                    .hasSize(GROUPS)
                    .filteredOn(storedAtTheKill::contains)
                    .hasSizeBetween(FINISHED, FINISHED + 1);
            assertThat(after.s3()).isEqualTo(before.s3());
            assertThat(after.setting("token")).isEqualTo(before.setting("token"));
            assertThat(after.setting("kafka")).isEqualTo(before.setting("kafka"));
        }
    }

    private DredgeProcess up() {
        return new DredgeProcess(
                data,
                ServiceProcess.QUICK_JVM,
                "--paused",
                "--set=dredge.worker.groups=1",
                "--set=dredge.worker.lease=8s");
    }
}
