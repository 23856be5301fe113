package io.dredge.standalone.cli;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "refs", description = "Manage a table's tags and branches.")
final class RefCommands extends ClientCommand {
    private static final String KEEP_FOR = "Remove it once its version is this old, as in 90d.";

    private record Ref(
            String type,
            @Nullable String at,
            @Nullable String keepFor,
            @Nullable String olderThan,
            @Nullable Integer retainLast) {}

    @Command(description = "List them.")
    void list(@Parameters(paramLabel = "TABLE") String table) {
        printList(
                api("/tables/%s/refs", table).get(),
                "name",
                "type",
                "version",
                "KEEP FOR=keepFor",
                "OLDER THAN=olderThan",
                "RETAIN LAST=retainLast");
    }

    @Command(description = "Create a tag, or set its retention.")
    void tag(
            @Parameters(paramLabel = "TABLE") String table,
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--at", paramLabel = "VERSION", description = HistoryCommands.AT) @Nullable String at,
            @Option(names = "--keep-for", paramLabel = "AGE", description = KEEP_FOR) @Nullable String keepFor) {
        print(api("/tables/%s/refs/%s", table, name).put(new Ref("tag", at, keepFor, null, null)));
    }

    @Command(description = "Create a branch, or set its retention.")
    void branch(
            @Parameters(paramLabel = "TABLE") String table,
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--at", paramLabel = "VERSION", description = HistoryCommands.AT) @Nullable String at,
            @Option(names = "--keep-for", paramLabel = "AGE", description = KEEP_FOR) @Nullable String keepFor,
            @Option(names = "--older-than", paramLabel = "AGE", description = "Expire its versions at this age.")
                    @Nullable
                    String olderThan,
            @Option(names = "--retain-last", paramLabel = "N", description = "Keep this many of them, however old.")
                    @Nullable
                    Integer retainLast) {
        print(api("/tables/%s/refs/%s", table, name).put(new Ref("branch", at, keepFor, olderThan, retainLast)));
    }

    @Command(
            name = "fast-forward",
            description = "Move a branch up to a later version, as to publish an audited branch.")
    void fastForward(
            @Parameters(paramLabel = "TABLE") String table,
            @Parameters(paramLabel = "BRANCH") String branch,
            @Parameters(paramLabel = "TO", description = HistoryCommands.AT) String to) {
        print(api("/tables/%s/refs/%s/fast-forward", table, branch).post(Map.of("to", to)));
    }

    @Command(description = "Remove a tag or a branch.")
    void remove(@Parameters(paramLabel = "TABLE") String table, @Parameters(paramLabel = "NAME") String name) {
        api("/tables/%s/refs/%s", table, name).delete();
    }
}
