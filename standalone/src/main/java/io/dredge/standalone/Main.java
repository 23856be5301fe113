package io.dredge.standalone;

import io.dredge.standalone.cli.Cli;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;

/** The {@code dredge} command. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        System.exit(Cli.run(
                System.getenv(),
                new PrintWriter(System.out, true, StandardCharsets.UTF_8),
                new PrintWriter(System.err, true, StandardCharsets.UTF_8),
                arguments));
    }
}
