package io.dredge.standalone.cli;

import static io.dredge.standalone.client.TextFormatter.field;

import io.dredge.standalone.client.TextFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** The commands that look into a table's past, and return to it. */
final class HistoryCommands {
    static final String AT = "A version, a tag, a branch or a time such as 2027-01-02T09:30:00Z.";

    private HistoryCommands() {}

    abstract static class OfVersion extends ClientCommand.OfTable {
        @Option(names = "--at", paramLabel = "VERSION", description = AT)
        String at = "current";
    }

    @Command(name = "history", description = "List a table's versions, with who changed what.")
    static final class History extends OfVersion {
        @Mixin
        PagingOptions paging = new PagingOptions();

        @Override
        public void run() {
            printList(
                    paging.get(api("/tables/%s/versions", table).with("at", at)),
                    "version",
                    "time",
                    "operation",
                    "by",
                    "engine",
                    "+FILES=addedFiles",
                    "-FILES=removedFiles",
                    "+ROWS=addedRows",
                    "-ROWS=removedRows");
        }
    }

    @Command(name = "files", description = "List the files of a version, or its partitions.")
    static final class Files extends OfVersion {
        @Option(names = "--by-partition", description = "Sum them up for each partition.")
        boolean byPartition;

        @Mixin
        PagingOptions paging = new PagingOptions();

        @Override
        public void run() {
            JsonNode page =
                    paging.get(api("/tables/%s/versions/%s/%s", table, at, byPartition ? "partitions" : "files"));
            if (byPartition) {
                printList(page, "partition", "files", "bytes", "rows", "DELETE FILES=deleteFiles");
            } else {
                printList(page, "content", "bytes", "rows", "location");
            }
        }
    }

    @Command(name = "preview", description = "Show a few rows, as they are or as they were.")
    static final class Preview extends OfVersion {
        @Option(names = "--columns", paramLabel = "COLUMN", split = ",")
        List<String> columns = new ArrayList<>();

        @Option(names = "--where", paramLabel = "SQL", description = "A predicate on the rows.")
        @Nullable
        String where;

        @Option(names = "--limit", paramLabel = "N", description = "How many rows, up to 1000. The default is 20.")
        int limit = 20;

        @Override
        public void run() {
            record Query(
                    String at,
                    List<String> columns,
                    @Nullable String where,
                    int limit) {}
            print(api("/tables/%s/preview", table).post(new Query(at, columns, where, limit)), Preview::grid);
        }

        private static List<String> grid(JsonNode answer) {
            List<List<String>> rows = new ArrayList<>();
            rows.add(answer.get("columns")
                    .valueStream()
                    .map(column -> field(column, "name"))
                    .toList());
            answer.get("rows")
                    .forEach(row -> rows.add(row.valueStream()
                            .map(value ->
                                    TextFormatter.printable(value.isString() ? value.asString() : value.toString()))
                            .toList()));
            return TextFormatter.align(rows);
        }
    }

    @Command(name = "changes", description = "List the commits after a version, with the files they added and removed.")
    static final class Changes extends ClientCommand.OfTable {
        @Parameters(index = "1", paramLabel = "FROM", description = AT)
        String from = "";

        @Parameters(index = "2", arity = "0..1", paramLabel = "TO")
        String to = "current";

        @Option(names = "--size", paramLabel = "N", description = "How many commits at most.")
        @Nullable
        Integer size;

        @Override
        public void run() {
            print(api("/tables/%s/changes", table)
                    .with("from", from)
                    .with("to", to)
                    .with("size", size)
                    .get());
        }
    }

    @Command(name = "rollback", description = "Make an earlier version of a table the current one.")
    static final class Rollback extends ClientCommand.OfTable {
        @Parameters(index = "1", paramLabel = "VERSION", description = AT)
        String version = "";

        @Option(names = "--dry-run", description = "Show what would change, and change nothing.")
        boolean dryRun;

        @Override
        public void run() {
            print(api("/tables/%s/rollback", table).post(Map.of("version", version, "dryRun", dryRun)));
        }
    }

    @Command(name = "undo", description = "Undo a compaction, keeping the rows appended since.")
    static final class Undo extends ClientCommand.OfTable {
        @Parameters(
                index = "1",
                arity = "0..1",
                paramLabel = "VERSION",
                description = "By default, the newest compaction.")
        @Nullable
        String version;

        @Option(names = "--dry-run", description = "Only check that it can be undone.")
        boolean dryRun;

        @Override
        public void run() {
            record Request(@Nullable String version, boolean dryRun) {}
            print(api("/tables/%s/undo", table).post(new Request(version, dryRun)));
        }
    }
}
