package io.dredge.standalone.cli;

import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "jobs", description = "List jobs, newest first; show, wait for or cancel one.")
final class JobCommands extends JobFollower implements Runnable {
    @Option(names = "--table", paramLabel = "TABLE", description = "Only this table's jobs.")
    @Nullable
    String table;

    @Option(names = "--status", paramLabel = "STATUS", description = "queued, running, succeeded, failed or cancelled.")
    @Nullable
    String status;

    @Mixin
    PagingOptions paging = new PagingOptions();

    @Override
    public void run() {
        printList(
                paging.get(api("/jobs").with("table", table).with("status", status)),
                "id",
                "table",
                "type",
                "dry run=dryRun",
                "origin",
                "status",
                "created=createdAt");
    }

    @Command(description = "Show a job's status, progress and result.")
    void show(@Parameters(paramLabel = "JOB") String id) {
        print(api("/jobs/%s", id).get());
    }

    @Command(name = "wait", description = "Wait for a job to end, and fail unless it succeeds.")
    int await(@Parameters(paramLabel = "JOB") String id) {
        return followJob(id);
    }

    @Command(description = "Cancel a job. What it has already committed stays.")
    void cancel(@Parameters(paramLabel = "JOB") String id) {
        print(api("/jobs/%s/cancel", id).post(), job -> List.of("Job " + id + " is being cancelled."));
    }
}
