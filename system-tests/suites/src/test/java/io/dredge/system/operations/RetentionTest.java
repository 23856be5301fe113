package io.dredge.system.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.harness.IcebergRows;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class RetentionTest {
    private static final String JOB = "drop-old-rows";

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void oldRowsGoByWholeFilesWhereTheyCanAndRowsWithNoTimeStay(int formatVersion) {
        Orders orders = new Orders(formatVersion);
        orders.append("eu", 40, 50);
        orders.append("eu", 2, 29, 30, 15);
        orders.append("us", 0, 60);
        orders.append("us", 1);

        JsonNode plan = orders.api.dryRun(orders.id, JOB, olderThan("30d"));
        assertThat(orders.ids()).hasSize(9);
        JsonNode done = orders.api.run(orders.id, JOB, olderThan("30d"));

        assertThat(orders.ids()).containsExactly(0, 1, 2, 15, 29);
        for (JsonNode result : new JsonNode[] {plan, done}) {
            assertThat(result.get("filesDropped").asInt()).isEqualTo(1);
            assertThat(result.get("rowsInDroppedFiles").asInt()).isEqualTo(2);
            assertThat(result.get("rowsTrimmed").asInt()).isEqualTo(2);
        }

        String version = orders.version();
        orders.api.run(orders.id, JOB, olderThan("30d"));
        assertThat(orders.version()).isEqualTo(version);

        orders.api.run(orders.id, JOB, olderThan("10d"));
        assertThat(orders.ids()).containsExactly(0, 1, 2);

        orders.api.run(orders.id, JOB, olderThan("1h"));
        assertThat(orders.ids()).containsExactly(0);
    }

    @Test
    void thePartitionOfNullsStaysInATableWithoutColumnStatistics() {
        Orders orders = new Orders(2);
        orders.table
                .updateProperties()
                .set("write.metadata.metrics.default", "none")
                .commit();
        orders.table
                .updateSpec()
                .removeField("region")
                .addField(Expressions.day("placed"))
                .commit();
        AppendFiles oneManifest = orders.table.newAppend();
        orders.rows("eu", 0, 1, 40)
                .forEach(row -> oneManifest.appendFile(IcebergRows.write(orders.table, List.of(row))));
        oneManifest.commit();

        orders.api.run(orders.id, JOB, olderThan("30d"));

        assertThat(orders.ids()).containsExactly(0, 1);
    }

    @Test
    void theColumnMustBeATime() {
        Orders orders = new Orders(2);

        assertThat(request(orders, Map.of("column", "id", "olderThan", "1d"))).contains("not a date or a timestamp");
        assertThat(request(orders, Map.of("column", "sent", "olderThan", "1d"))).contains("'sent'");
        assertThat(request(orders, Map.of("column", "placed"))).contains("'olderThan'");
    }

    private static String request(Orders orders, Map<String, String> options) {
        return orders.send("POST", "/jobs", Map.of("type", JOB, "options", options))
                .detail();
    }

    private static Map<String, String> olderThan(String age) {
        return Map.of("column", "placed", "olderThan", age);
    }
}
