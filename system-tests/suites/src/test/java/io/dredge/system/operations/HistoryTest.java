package io.dredge.system.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.harness.IcebergRows;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class HistoryTest {
    private final Orders orders = new Orders(2);
    private final String first = orders.append("eu", 1, 2);
    private final String second = orders.append("us", 3);
    private final String third = orders.append("eu", 4);

    @Test
    void historySaysWhoChangedWhat() {
        JsonNode items = orders.get("/versions").get("items");

        assertThat(items.findValuesAsString("version")).containsExactly(third, second, first);
        assertThat(items.findValuesAsString("addedRows")).containsExactly("1", "1", "2");
        assertThat(items.findValuesAsString("by")).containsExactly("admin", "admin", "admin");
        assertThat(orders.get("/versions?size=2&page=1").get("items").findValuesAsString("version"))
                .containsExactly(first);
        assertThat(new Orders(2).get("/versions").get("items")).isEmpty();
    }

    @Test
    void aVersionKeepsItsSchemaPartitionsAndFiles() {
        orders.table.updateSchema().renameColumn("placed", "ordered").commit();
        orders.append("us", 5);

        assertThat(orders.get("/versions/" + first).get("columns").findValuesAsString("name"))
                .containsExactly("id", "region", "placed");
        assertThat(orders.get("/versions/current").get("columns").findValuesAsString("name"))
                .contains("ordered");
        assertThat(orders.get("/versions/" + second + "/files").get("items")).hasSize(2);
        JsonNode partitions = orders.get("/versions/" + third + "/partitions").get("items");
        assertThat(partitions.findValuesAsString("partition")).containsExactly("region=eu", "region=us");
        assertThat(partitions.findValuesAsString("rows")).containsExactly("3", "1");
    }

    @Test
    void aPreviewReadsAVersionOrATime() {
        assertThat(orders.preview(Map.of())).containsExactly(1, 2, 3, 4);
        assertThat(orders.preview(Map.of("at", first))).containsExactly(1, 2);
        assertThat(orders.preview(Map.of("at", timeOf(second)))).containsExactly(1, 2, 3);
        assertThat(orders.preview(Map.of("limit", 3))).hasSize(3);
    }

    @Test
    void aPreviewFiltersRowsByColumnsThatItDoesNotShow() {
        assertThat(orders.preview(Map.of("columns", List.of("id"), "where", "region = 'eu' and id > 1")))
                .containsExactly(2, 4);
    }

    @Test
    void aFilterTreatsNullAsSqlDoes() {
        orders.append("eu", 0, 5);

        assertThat(orders.preview(Map.of("where", "placed < '2999-01-01T00:00:00Z'")))
                .containsExactly(1, 2, 3, 4, 5);
        assertThat(orders.preview(Map.of("where", "not (placed = '2999-01-01T00:00:00Z')")))
                .containsExactly(1, 2, 3, 4, 5);
        assertThat(orders.preview(Map.of("where", "placed is null"))).containsExactly(0);
    }

    @Test
    void aFilterComparesUuidsTimesAndNestedFields() {
        orders.send("PATCH", "/schema", """
                {"changes": [{"action": "add", "column": "extra", "type": "struct<key:uuid, opens:time>"}]}""").ok();
        orders.table.refresh();
        UUID key = new UUID(1, 2);
        Record extra = GenericRecord.create(
                        orders.table.schema().findType("extra").asStructType())
                .copy("key", key, "opens", LocalTime.of(9, 30));
        IcebergRows.append(
                orders.table,
                List.of(IcebergRows.of(orders.table, 9, "eu", null, extra), IcebergRows.of(orders.table, 8, "eu")));

        assertThat(orders.preview(Map.of("where", "extra.key = '" + key + "'"))).containsExactly(9);
        assertThat(orders.preview(Map.of("where", "extra.key <> '" + new UUID(1, 3) + "'")))
                .containsExactly(9);
        assertThat(orders.preview(Map.of("columns", List.of("ID"), "where", "extra.opens < '10:00'")))
                .containsExactly(9);
        assertThat(orders.preview(Map.of("where", "region not like 'e%' or extra.opens in ('08:00', '09:30')")))
                .containsExactly(3, 9);
    }

    @Test
    void aPreviewSpellsEveryKindOfValueAsJson() {
        orders.send("PATCH", "/schema", """
                {"changes": [{"action": "add", "column": "extra",
                  "type": "struct<price:decimal(9,2), tags:list<string>, raw:map<int,binary>, ratio:double>"}]}""").ok();
        orders.table.refresh();
        GenericRecord extra =
                GenericRecord.create(orders.table.schema().findType("extra").asStructType());
        IcebergRows.append(
                orders.table,
                List.of(IcebergRows.of(
                        orders.table,
                        9,
                        "eu",
                        null,
                        extra.copy(Map.of(
                                "price",
                                new BigDecimal("1.50"),
                                "tags",
                                List.of("a"),
                                "raw",
                                Map.of(1, ByteBuffer.wrap(new byte[] {1})),
                                "ratio",
                                Double.NaN)))));

        JsonNode rows = orders.send("POST", "/preview", Map.of("columns", List.of("extra", "id"), "where", "id = 9"))
                .ok()
                .get("rows");

        assertThat(rows)
                .hasToString("[[{\"price\":\"1.50\",\"tags\":[\"a\"],\"raw\":{\"1\":\"AQ==\"},\"ratio\":\"NaN\"},9]]");
    }

    @Test
    void aConsumerFollowsTheChangesAPageAtATime() {
        orders.table
                .newDelete()
                .deleteFromRowFilter(Expressions.equal("region", "us"))
                .commit();

        JsonNode page = orders.get("/changes?size=2&from=" + first);
        JsonNode rest = orders.get("/changes?from=" + page.get("next").asString());

        assertThat(page.get("items").findValuesAsString("version")).containsExactly(second, third);
        assertThat(page.get("more").asBoolean()).isTrue();
        assertThat(rest.at("/items/0/removed/0/location")).isEqualTo(page.at("/items/0/added/0/location"));
        assertThat(rest.get("more").asBoolean()).isFalse();
        assertThat(orders.get("/changes?from=" + rest.get("next").asString()).get("items"))
                .isEmpty();
    }

    @Test
    void aConsumerWhoseVersionWasRolledBackIsTold() {
        orders.send("POST", "/rollback", Map.of("version", first)).ok();

        assertThat(orders.send("GET", "/changes?from=" + third, null).detail()).contains("rolled back");
    }

    @Test
    void aRollbackIsShownFirstAndCanBeUndone() {
        JsonNode plan = orders.send("POST", "/rollback", Map.of("time", timeOf(first), "dryRun", true))
                .ok();
        assertThat(plan.get("rowsInRemovedFiles").asInt()).isEqualTo(2);
        assertThat(orders.ids()).containsExactly(1, 2, 3, 4);

        assertThat(orders.send("POST", "/rollback", Map.of("version", first))
                        .ok()
                        .get("version")
                        .asString())
                .isEqualTo(first);
        assertThat(orders.ids()).containsExactly(1, 2);

        orders.send("POST", "/rollback", Map.of("version", third)).ok();
        assertThat(orders.ids()).containsExactly(1, 2, 3, 4);
    }

    @Test
    void undoingACompactionKeepsLaterAppendsAndTheirCheckpoints() {
        List<String> before = files();
        orders.api.run(orders.id, "compact", Map.of("minInputFiles", 2));
        orders.table
                .newAppend()
                .appendFile(IcebergRows.write(orders.table, orders.rows("eu", 5)))
                .set("flink.max-committed-checkpoint-id", "7")
                .commit();
        assertThat(files()).hasSize(3);

        orders.send("POST", "/undo", Map.of()).ok();

        assertThat(files()).hasSize(4).containsAll(before);
        assertThat(orders.ids()).containsExactly(1, 2, 3, 4, 5);
        assertThat(orders.table.currentSnapshot().summary()).containsEntry("flink.max-committed-checkpoint-id", "7");
    }

    @Test
    void aCompactionIsNotUndoneOverALaterDelete() {
        orders.api.run(orders.id, "compact", Map.of("minInputFiles", 2));
        orders.table
                .newDelete()
                .deleteFromRowFilter(Expressions.equal("region", "eu"))
                .commit();

        assertThat(orders.send("POST", "/undo", Map.of()).detail()).contains("has changed rows since");
        assertThat(orders.ids()).containsExactly(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /rollback | {}                                  | invalid_request   | 'version' or a 'time'
            /rollback | {"version": "12"}                   | version_not_found | '12'
            /rollback | {"time": "2020-01-01"}              | invalid_request   | with a zone
            /rollback | {"time": "2020-01-01 00:00:00+01:00"} | version_not_found | 2019-12-31T23:00:00Z
            /undo     | {}                                  | version_not_found | no compaction
            /undo     | {"version": "current"}              | invalid_request   | not a compaction
            /preview  | {"limit": 1001}                     | invalid_request   | 1000
            /preview  | {"columns": ["price"]}              | unknown_column    | price
            /preview  | {"where": "price > 1"}              | unknown_column    | price
            """, quoteCharacter = '`')
    void badInputIsNamedAndChangesNothing(String path, String body, String code, String cause) {
        var answer = orders.send("POST", path, body);

        assertThat(answer.code()).isEqualTo(code);
        assertThat(answer.detail()).contains(cause);
        assertThat(orders.version()).isEqualTo(third);
    }

    private String timeOf(String version) {
        return Instant.ofEpochMilli(
                        orders.table.snapshot(Long.parseLong(version)).timestampMillis())
                .toString();
    }

    private List<String> files() {
        return orders.get("/versions/current/files").findValuesAsString("location");
    }
}
