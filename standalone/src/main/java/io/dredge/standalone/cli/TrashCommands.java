package io.dredge.standalone.cli;

import io.dredge.standalone.client.TextFormatter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "trash", description = "List the orphans in a table's trash, or put them back.")
final class TrashCommands extends JobFollower {
    @Command(description = "List the files, those that go soonest first.")
    void list(
            @Parameters(paramLabel = "TABLE") String table,
            @Option(names = "--after", paramLabel = "MARK", description = "Where the last page ended.") @Nullable
                    String after,
            @Option(names = "--size", paramLabel = "N", description = "How many a page holds.") @Nullable
                    Integer size) {
        JsonNode page = api("/tables/%s/trash", table)
                .with("after", after)
                .with("size", size)
                .get();
        printList(page, "location", "size=bytes", "job", "until");
        note("Files in the trash: " + page.path("files") + ", with "
                + TextFormatter.value("bytes", page.path("bytes")));
        if (page.hasNonNull("next")) {
            note("There are more: add --after " + page.get("next"));
        }
    }

    @Command(description = "Put back the whole trash, one job's files, or named files.")
    int restore(
            @Parameters(paramLabel = "TABLE") String table,
            @Option(names = "--job", paramLabel = "JOB", description = "Only what this job took.") @Nullable String job,
            @Option(names = "--file", paramLabel = "LOCATION", description = "Only this file. Repeatable.") @Nullable
                    List<String> files,
            @Option(names = "--dry-run", description = "Count the files, and change nothing.") boolean dryRun) {
        record Request(@Nullable String job, @Nullable List<String> files, boolean dryRun) {}
        JsonNode queued = api("/tables/%s/trash/restore", table).post(new Request(job, files, dryRun));
        return followJob(queued.path("id").asString());
    }
}
