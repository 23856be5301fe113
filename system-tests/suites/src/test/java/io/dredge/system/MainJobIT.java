package io.dredge.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dredge.harness.Api;
import io.dredge.harness.Checkout;
import io.dredge.harness.ErasureClient;
import io.dredge.harness.Installation;
import io.dredge.harness.Lineitem;
import io.dredge.harness.Spark;
import io.dredge.harness.Standalones;
import io.dredge.standalone.server.Standalone;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table's life under the default policy: Spark writes it on S3, and reads it back after each kind of job. */
class MainJobIT {
    private static final String TABLE = "unattended.tpch.lineitem";
    private static final String ID = "lake.tpch.lineitem";
    private static final int SUPPLIER = 7;

    private final Path data = Checkout.scratch("main-job").resolve("data");

    @Test
    void sparkReadsTheRightRowsAfterEachJob(@TempDir Path text) throws IOException {
        try (Standalone running = Standalones.start(data, Map.of())) {
            Installation dredge = new Installation(data);
            Api api = dredge.api();
            Spark spark = Spark.shared().catalog("unattended", dredge.catalogProperties());
            Lineitem.view(spark, "generated", 0.02, text);
            List<String> everything = spark.fingerprint("generated");
            spark.sql("create namespace unattended.tpch");
            spark.sql("create table %s (%s) using iceberg partitioned by (l_returnflag)", TABLE, Lineitem.COLUMNS);
            for (int part = 0; part < 10; part++) {
                spark.sql("insert into %s select * from generated where l_orderkey %% 10 = %d", TABLE, part);
            }

            await("the scheduler")
                    .atMost(Duration.ofMinutes(4))
                    .until(() -> api.get("/tables/" + ID + "/health")
                                    .at("/counts/dataFiles")
                                    .asInt()
                            == 3);
            assertThat(spark.column("select operation from %s.snapshots", TABLE))
                    .contains("replace");
            assertThat(spark.fingerprint(TABLE)).isEqualTo(everything);

            api.run(ID, "expire-snapshots", Map.of("olderThan", "0s", "retainLast", 1));
            String location = api.get("/tables/" + ID).get("location").asString();
            assertThat(dataFiles(dredge, location)).hasSize(3);
            assertThat(spark.fingerprint(TABLE)).isEqualTo(everything);

            String orphan = location + "/data/l_returnflag=A/left-behind.parquet";
            dredge.storage()
                    .write(
                            orphan,
                            dredge.storage().readAll(dataFiles(dredge, location).get(0)));
            for (String file : dataFiles(dredge, location)) {
                Files.setLastModifiedTime(
                        running.s3().fileOf(file), FileTime.from(Instant.now().minus(Duration.ofDays(4))));
            }
            api.run(ID, "remove-orphans", Map.of());
            assertThat(dataFiles(dredge, location)).hasSize(3).doesNotContain(orphan);
            assertThat(spark.fingerprint(TABLE)).isEqualTo(everything);

            List<String> before = dataFiles(dredge, location);
            ErasureClient erasures = new ErasureClient(api);
            erasures.declare(ID, "supplier", "l_suppkey");
            erasures.erase("supplier", Integer.toString(SUPPLIER));
            assertThat(dataFiles(dredge, location)).doesNotContainAnyElementsOf(before);
            assertThat(spark.fingerprint(TABLE))
                    .isEqualTo(spark.fingerprint("(select * from generated where l_suppkey <> " + SUPPLIER + ")"))
                    .isNotEqualTo(everything);
        }
    }

    private static List<String> dataFiles(Installation dredge, String table) {
        try (var files = dredge.storage().list(table + "/data")) {
            return files.map(file -> file.location()).toList();
        }
    }
}
