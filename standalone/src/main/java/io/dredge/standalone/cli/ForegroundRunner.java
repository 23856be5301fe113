package io.dredge.standalone.cli;

import io.dredge.core.error.DredgeException;
import io.dredge.standalone.client.ConnectionInfo;
import io.dredge.standalone.demo.Demo;
import io.dredge.standalone.server.Standalone;
import io.dredge.standalone.server.StandaloneOptions;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Runs Dredge until the process is told to stop. */
public final class ForegroundRunner {
    private ForegroundRunner() {}

    /** Throws a {@link DredgeException} if Dredge cannot start, and otherwise never returns. */
    public static void run(StandaloneOptions options, boolean demo, PrintWriter out) throws InterruptedException {
        CompletableFuture<Standalone> running = new CompletableFuture<>();
        // A signal during start-up waits for its outcome, so that nothing starts after the rest has stopped.
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> running.exceptionally(failure -> null)
                        .thenAccept(dredge -> {
                            if (dredge != null) {
                                dredge.close();
                            }
                        })
                        .join()));
        List<Demo> demos = new ArrayList<>();
        try {
            running.complete(Standalone.start(options, started -> {
                if (demo) {
                    demos.add(new Demo(options, started));
                    demos.forEach(Demo::prepare);
                }
            }));
        } finally {
            running.cancel(false);
        }
        ConnectionInfo connection = running.join().connection();
        out.printf(
                """
                Dredge is ready%s. Stop it with Ctrl-C.
                  Console          %s/console
                  API              %s/api/v1
                  Iceberg catalog  %s
                  Token and keys   %s
                  Log              %s
                """,
                options.paused() ? ", with the scheduler paused" : "",
                connection.api(),
                connection.api(),
                connection.catalog(),
                options.data().resolve(ConnectionInfo.FILE),
                options.data().resolve(Standalone.LOG));
        try {
            demos.forEach(prepared -> prepared.show(out));
        } catch (DredgeException e) {
            out.println("The demo stopped: " + e.getMessage());
        }
        Thread.currentThread().join();
    }
}
