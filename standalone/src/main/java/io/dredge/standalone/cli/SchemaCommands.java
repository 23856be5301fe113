package io.dredge.standalone.cli;

import static io.dredge.standalone.client.TextFormatter.field;

import io.dredge.standalone.client.ApiRoute;
import io.dredge.standalone.client.TextFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;
import tools.jackson.databind.JsonNode;

@Command(name = "schema", description = "Show and change a table's columns, partitioning and sort order.")
final class SchemaCommands extends ClientCommand {
    @Option(names = "--dry-run", scope = ScopeType.INHERIT, description = "Show the result, and change nothing.")
    boolean dryRun;

    @Command(description = "Show them.")
    void show(
            @Parameters(paramLabel = "TABLE") String table,
            @Option(names = "--at", paramLabel = "VERSION", description = HistoryCommands.AT) @Nullable String at) {
        ApiRoute route = at == null ? api("/tables/%s/schema", table) : api("/tables/%s/versions/%s", table, at);
        printShape(route.get());
    }

    @Command(description = "Add an optional column.")
    void add(
            @Parameters(paramLabel = "TABLE") String table,
            @Parameters(paramLabel = "COLUMN") String column,
            @Parameters(paramLabel = "TYPE", description = "As in long or 'list<string>'.") String type) {
        change(table, Map.of("action", "add", "column", column, "type", type));
    }

    @Command(description = "Drop a column.")
    void drop(@Parameters(paramLabel = "TABLE") String table, @Parameters(paramLabel = "COLUMN") String column) {
        change(table, Map.of("action", "drop", "column", column));
    }

    @Command(description = "Rename a column.")
    void rename(
            @Parameters(paramLabel = "TABLE") String table,
            @Parameters(paramLabel = "COLUMN") String column,
            @Parameters(paramLabel = "NAME") String name) {
        change(table, Map.of("action", "rename", "column", column, "to", name));
    }

    @Command(description = "Give a column a wider type.")
    void widen(
            @Parameters(paramLabel = "TABLE") String table,
            @Parameters(paramLabel = "COLUMN") String column,
            @Parameters(paramLabel = "TYPE") String type) {
        change(table, Map.of("action", "widen", "column", column, "type", type));
    }

    @Command(name = "make-optional", description = "Let a column hold nulls.")
    void makeOptional(
            @Parameters(paramLabel = "TABLE") String table, @Parameters(paramLabel = "COLUMN") String column) {
        change(table, Map.of("action", "make_optional", "column", column));
    }

    @Command(description = "Set a column's comment.")
    void comment(
            @Parameters(paramLabel = "TABLE") String table,
            @Parameters(paramLabel = "COLUMN") String column,
            @Parameters(paramLabel = "TEXT") String text) {
        change(table, Map.of("action", "comment", "column", column, "comment", text));
    }

    @Command(name = "partition-by", description = "Set the partitioning of new files; with no field, to none.")
    void partitionBy(
            @Parameters(index = "0", paramLabel = "TABLE") String table,
            @Parameters(
                            index = "1..*",
                            paramLabel = "FIELD",
                            description = "As in region, 'day(ts)' or 'bucket(16, id)'.")
                    @Nullable
                    List<String> fields) {
        layOut(api("/tables/%s/partitioning", table), fields);
    }

    @Command(name = "sort-by", description = "Set the sort order of new files; with no field, to none.")
    void sortBy(
            @Parameters(index = "0", paramLabel = "TABLE") String table,
            @Parameters(index = "1..*", paramLabel = "FIELD", description = "As in id or 'ts desc nulls last'.")
                    @Nullable
                    List<String> fields) {
        layOut(api("/tables/%s/sort-order", table), fields);
    }

    private void change(String table, Map<String, String> change) {
        printShape(api("/tables/%s/schema", table).send("PATCH", Map.of("changes", List.of(change), "dryRun", dryRun)));
    }

    private void layOut(ApiRoute route, @Nullable List<String> fields) {
        printShape(route.put(Map.of("fields", Objects.requireNonNullElse(fields, List.of()), "dryRun", dryRun)));
    }

    private void printShape(JsonNode answer) {
        print(answer, shape -> {
            List<String> lines =
                    new ArrayList<>(TextFormatter.table(shape.get("columns"), "name", "type", "required", "comment"));
            lines.add("");
            lines.add("Partitioned by: " + field(shape, "partitioning"));
            lines.add("Sorted by: " + field(shape, "sortOrder"));
            return lines;
        });
    }
}
