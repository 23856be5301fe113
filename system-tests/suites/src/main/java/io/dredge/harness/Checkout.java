package io.dredge.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The source tree that tests and benchmarks run from. */
public final class Checkout {
    public static final Path ROOT =
            Path.of(System.getProperty("dredge.checkout", ".")).toAbsolutePath().normalize();
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private Checkout() {}

    /** A new folder under {@code target/scratch}, where logs can be read after a failure. */
    public static Path scratch(String name) {
        try {
            return Files.createTempDirectory(Files.createDirectories(ROOT.resolve("target/scratch")), name + "-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
