package io.dredge.standalone.cli;

import io.dredge.core.error.DredgeException;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The command line. */
@Command(name = "dredge", subcommands = UpCommand.class)
public final class Cli {
    public static int run(PrintWriter out, PrintWriter err, String... arguments) {
        return new CommandLine(new Cli())
                .setOut(out)
                .setErr(err)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (!(failure instanceof DredgeException)) {
                        throw failure;
                    }
                    err.println("dredge: " + failure.getMessage());
                    return 1;
                })
                .execute(arguments);
    }
}
