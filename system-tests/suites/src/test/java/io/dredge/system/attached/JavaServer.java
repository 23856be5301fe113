package io.dredge.system.attached;

import io.dredge.harness.Checkout;
import io.dredge.harness.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.Awaitility;

/** A catalog's server in a JVM of its own. It is ready once it has printed "Listening". */
final class JavaServer implements AutoCloseable {
    private final Process process;

    JavaServer(String name, String java, String... arguments) throws IOException {
        Path folder = Checkout.scratch(name);
        Path log = folder.resolve("server.log");
        List<String> command = new ArrayList<>(List.of(java));
        command.addAll(ServiceProcess.QUICK_JVM);
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        Awaitility.await(name + "; see " + log)
                .atMost(Duration.ofMinutes(4))
                .failFast(name + " ended; see " + log, () -> !process.isAlive())
                .until(() -> Files.readString(log).contains("Listening"));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
