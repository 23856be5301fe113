package io.dredge.system.health;

import static io.dredge.system.health.SampleTables.eventually;
import static io.dredge.system.health.SampleTables.texts;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.harness.Checkout;
import io.dredge.harness.Cluster;
import io.dredge.harness.ErasureClient;
import io.dredge.harness.Installation;
import io.dredge.harness.Service;
import io.dredge.harness.ServiceProcess;
import java.util.Map;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;

class SeveralWorkersIT {
    private static final int TABLES = 8;

    @Test
    void eachTableIsCompactedOnceAndOneWorkerGoesOnWithoutTheOtherAndWithoutKafka() {
        try (Cluster cluster = new Cluster(Checkout.scratch("schedulers"), Service::fromClassPath)) {
            cluster.set("dredge.scheduler.enabled", "true");
            ServiceProcess first = cluster.add(Service.WORKER);
            cluster.add(Service.WORKER);
            Installation dredge = cluster.start();
            dredge.api().put("/policies/lake", Map.of("compact.cooling", "0s", "remove-orphans.enabled", false));

            awaitCompactionOfNewTables(dredge, TABLES);
            first.kill();
            cluster.kafka().stop();
            awaitCompactionOfNewTables(dredge, 2 * TABLES);
            awaitErasure(dredge);
        }
    }

    private static void awaitErasure(Installation dredge) {
        String id = "lake." + dredge.newNamespace() + ".people";
        Table table = SampleTables.create(dredge, id, Map.of());
        SampleTables.append(table, "a@example.com", 1);
        SampleTables.append(table, "b@example.com", 1);
        ErasureClient erasures = new ErasureClient(dredge.api());
        erasures.declare(id, "email", "region");

        assertThat(erasures.erase("email", "a@example.com").get("rowsRemoved").asInt())
                .isEqualTo(1);
        assertThat(ErasureClient.filesIn(dredge, table.location() + "/data"))
                .noneMatch(file -> file.contains("a%40example.com"))
                .anyMatch(file -> file.contains("b%40example.com"));
    }

    private static void awaitCompactionOfNewTables(Installation dredge, int tablesInAll) {
        String namespace = "lake." + dredge.newNamespace();
        for (int table = 0; table < TABLES; table++) {
            SampleTables.append(SampleTables.create(dredge, namespace + ".t" + table, Map.of()), "north", 5);
        }
        eventually(() -> {
            assertThat(dredge.api().get("/tables").get("items"))
                    .hasSize(tablesInAll)
                    .allMatch(table -> table.path("dataFiles").asInt(0) == 1);
            assertThat(texts(dredge.api().get("/jobs").get("items"), "status"))
                    .hasSize(tablesInAll)
                    .containsOnly("succeeded");
        });
    }
}
