package io.dredge.standalone.cli;

import io.dredge.standalone.client.Route;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The commands about tables. */
final class TableCommands {
    private TableCommands() {}

    @Command(name = "rollback", description = "Make an earlier version of a table the current one.")
    static final class Rollback extends ClientCommand implements Runnable {
        @Parameters(index = "0", paramLabel = "TABLE")
        String table = "";

        @Parameters(index = "1", paramLabel = "VERSION", description = "For Iceberg, a snapshot id.")
        String version = "";

        @Override
        public void run() {
            print(api().post(Route.of("/tables/%s/rollback", table), Map.of("version", version)));
        }
    }
}
