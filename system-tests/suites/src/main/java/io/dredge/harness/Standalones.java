package io.dredge.harness;

import io.dredge.standalone.server.Standalone;
import io.dredge.standalone.server.StandaloneOptions;
import java.nio.file.Path;
import java.util.Map;

/** Starts Dredge in this JVM, on a free port. */
public final class Standalones {
    private Standalones() {}

    public static Standalone start(Path data, Map<String, String> properties) {
        return start(new StandaloneOptions(data, 0, false, null, null, properties));
    }

    /** With the scheduler off. */
    public static Standalone startPaused(Path data, Map<String, String> properties) {
        return start(new StandaloneOptions(data, 0, true, null, null, properties));
    }

    public static Standalone start(StandaloneOptions options) {
        return Standalone.start(options, started -> {});
    }
}
