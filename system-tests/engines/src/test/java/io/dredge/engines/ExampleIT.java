package io.dredge.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.harness.Checkout;
import io.dredge.harness.IcebergRows;
import io.dredge.harness.Installation;
import io.dredge.harness.Standalones;
import io.dredge.standalone.server.Standalone;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

class ExampleIT {
    @Test
    void bronzeAndSilverAreMaintainedAndLoseOneCustomer() throws Exception {
        Path folder = Checkout.scratch("example");
        Path data = folder.resolve("data");
        Path output = folder.resolve("output.txt");
        try (Standalone running = Standalones.start(data, Map.of())) {
            ProcessBuilder script = new ProcessBuilder(
                            Checkout.ROOT.resolve("examples/bronze-silver/run").toString())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile());
            script.environment().put("DREDGE_DATA", data.toString());
            script.environment()
                    .put("DREDGE", Checkout.unpackDistribution(folder).toString());
            Process run = script.start();
            boolean ended = run.waitFor(5, TimeUnit.MINUTES);
            run.destroy();

            assertThat(ended && run.exitValue() == 0)
                    .as(Files.readString(output))
                    .isTrue();
            assertThat(output).content().contains("Rows of theirs in bronze: 0", "Rows of theirs in silver: 0");
            Installation dredge = new Installation(data);
            Table bronze = dredge.catalog().loadTable(TableIdentifier.of("shop", "bronze"));
            Table silver = dredge.catalog().loadTable(TableIdentifier.of("shop", "silver"));
            assertThat(IcebergRows.read(bronze)).hasSize(1_960);
            assertThat(IcebergRows.read(silver)).hasSize(49);
            assertThat(bronze.snapshots()).extracting(Snapshot::operation).contains("replace");
            assertThat(dredge.api().get("/erasures").at("/items/0/status").asString())
                    .isEqualTo("completed");
        }
    }
}
