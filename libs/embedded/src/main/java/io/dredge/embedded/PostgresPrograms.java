package io.dredge.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.security.auth.module.UnixSystem;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs PostgreSQL's programs on one server folder. */
final class PostgresPrograms {
    private final Path folder;
    private final Path programs;
    private final List<String> prefix;

    PostgresPrograms(Path folder) throws IOException {
        this.folder = folder;
        // PostgreSQL refuses to run as root. In a user namespace of its own it is nobody, and keeps its files.
        prefix = new UnixSystem().getUid() == 0 ? List.of("unshare", "-U") : List.of();
        if (!prefix.isEmpty()) {
            requireUserNamespaces();
        }
        programs = PostgresBinaries.install(folder);
    }

    void run(String program, String... arguments) throws IOException {
        complete(builder(command(program, arguments)));
    }

    /** Starts a process that runs the program when its input closes, as it does even if this JVM is killed. */
    Process runWhenClosed(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "trap '' INT TERM HUP; read _; exec \"$@\"", "sh"));
        command.addAll(command(program, arguments));
        return builder(command).redirectOutput(Redirect.DISCARD).start();
    }

    private List<String> command(String program, String... arguments) {
        List<String> command = new ArrayList<>(prefix);
        command.add(programs.resolve(program).toString());
        command.addAll(List.of(arguments));
        return command;
    }

    private ProcessBuilder builder(List<String> command) {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        builder.environment().put("LC_ALL", "C");
        // As an argument, pg_ctl would pass the folder's name through a shell.
        builder.environment()
                .put("PGDATA", folder.resolve(EmbeddedPostgres.DATA).toString());
        return builder;
    }

    private void requireUserNamespaces() {
        try {
            complete(builder(List.of("unshare", "-U", "true")));
        } catch (IOException e) {
            throw new DredgeException(
                    ErrorCode.UNSUPPORTED,
                    "As root, the embedded PostgreSQL needs 'unshare -U', which fails here (" + e.getMessage()
                            + "). Run as another user. " + EmbeddedPostgres.ALTERNATIVE,
                    e);
        }
    }

    private static void complete(ProcessBuilder builder) throws IOException {
        Process process = builder.start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(output.strip());
        }
    }
}
