package io.dredge.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Dredge's three services, and the arguments with which {@code java} runs each. */
public enum Service {
    COORDINATOR("commit-coordinator", "io.dredge.coordinator.CommitCoordinator"),
    WORKER("maintenance-worker", "io.dredge.worker.MaintenanceWorker"),
    API("api-service", "io.dredge.api.ApiService");

    private final String module;
    private final String mainClass;

    Service(String module, String mainClass) {
        this.module = module;
        this.mainClass = mainClass;
    }

    public String module() {
        return module;
    }

    /** From this JVM's classes, which needs no packaging. */
    public List<String> fromClassPath() {
        return List.of("-cp", System.getProperty("java.class.path"), mainClass);
    }

    /** From the executable jar that {@code mvn package} made. */
    public List<String> fromJar() {
        try (DirectoryStream<Path> jars =
                Files.newDirectoryStream(Checkout.ROOT.resolve(module).resolve("target"), "*-exec.jar")) {
            for (Path jar : jars) {
                return List.of("-jar", jar.toString());
            }
            throw new IllegalStateException("Run 'mvn package' first: " + module + " has no executable jar");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
