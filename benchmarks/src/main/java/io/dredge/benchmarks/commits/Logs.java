package io.dredge.benchmarks.commits;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import org.slf4j.LoggerFactory;

/** Iceberg logs a stack trace for each refused commit, which would count against the server that refuses most. */
final class Logs {
    private Logs() {}

    static void silence() {
        ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME))
                .getLoggerContext()
                .reset();
        ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.OFF);
    }
}
