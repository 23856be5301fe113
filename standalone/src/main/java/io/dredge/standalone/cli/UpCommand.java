package io.dredge.standalone.cli;

import io.dredge.standalone.server.StandaloneOptions;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(name = "up", description = "Run Dredge in the foreground, on embedded PostgreSQL, Kafka and S3.")
@SuppressWarnings("NullAway.Init")
final class UpCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @ParentCommand
    Cli cli;

    @Option(names = "--demo", description = "Create sample tables, maintain them, and erase a sample person.")
    boolean demo;

    @Option(names = "--paused", description = "Start with the scheduler off. Requested jobs still run.")
    boolean paused;

    @Option(names = "--port", paramLabel = "N", description = "The port of the API and the catalog (default: 8080).")
    int port = 8080;

    @Option(names = "--warehouse", paramLabel = "URI", description = "Keep tables at file:///... or s3://... instead.")
    @Nullable
    String warehouse;

    @Option(names = "--jdbc-url", paramLabel = "URL", description = "Use this PostgreSQL database instead.")
    @Nullable
    String jdbcUrl;

    @Option(names = "--set", paramLabel = "NAME=VALUE", description = "Set a Spring property. Repeatable.")
    Map<String, String> properties = new LinkedHashMap<>();

    @Override
    public Integer call() throws InterruptedException {
        ForegroundRunner.run(
                new StandaloneOptions(cli.target.folder(), port, paused, warehouse, jdbcUrl, properties),
                demo,
                spec.commandLine().getOut());
        return 0;
    }
}
