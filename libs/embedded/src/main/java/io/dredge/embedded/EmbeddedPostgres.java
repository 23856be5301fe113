package io.dredge.embedded;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/**
 * PostgreSQL in a process of its own, which ends when this JVM does. The caller makes sure that one folder has one
 * owner at a time.
 */
public final class EmbeddedPostgres implements EmbeddedServer {
    static final String DATA = "data";
    static final String ALTERNATIVE = "To use a PostgreSQL of your own, pass --jdbc-url.";
    private static final String USER = "dredge";
    private static final String LOG = "postgres.log";
    private static final String WAIT = "--timeout=300";

    private final Path folder;
    private final boolean durable;
    private final KeptSettings settings;
    private @Nullable Process watchdog;

    public EmbeddedPostgres(Path folder) {
        this(folder, true);
    }

    EmbeddedPostgres(Path folder, boolean durable) {
        this.folder = folder.toAbsolutePath().normalize();
        this.durable = durable;
        settings = new KeptSettings(folder);
    }

    @Override
    public int port() {
        return settings.port("port");
    }

    /** The database that exists from the start. */
    public Database database() {
        return database("postgres");
    }

    public Database createDatabase(String name) {
        try (Connection connection = database().dataSource().getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(
                    "CREATE DATABASE " + connection.unwrap(PGConnection.class).escapeIdentifier(name));
            return database(name);
        } catch (SQLException e) {
            throw new DredgeException(ErrorCode.UNAVAILABLE, "Cannot create database " + name + ": " + e, e);
        }
    }

    @Override
    public synchronized void start() {
        if (watchdog != null) {
            return;
        }
        try {
            PostgresPrograms programs = new PostgresPrograms(PrivateFiles.createFolder(folder));
            stopPostmaster(programs);
            settings.requireFree("port", "PostgreSQL");
            if (!Files.isDirectory(folder.resolve(DATA))) {
                initialise(programs);
            }
            PrivateFiles.write(folder.resolve(DATA).resolve("postgresql.conf"), configuration());
            watchdog = programs.runWhenClosed("pg_ctl", "stop", "--mode=fast", "--no-wait");
            // pg_ctl waits for the process it started, so another server on the port is never taken for ours.
            programs.run("pg_ctl", "start", WAIT, "--log=" + LOG, "--options=-p " + port());
        } catch (IOException e) {
            stop();
            throw failure("start", e);
        }
    }

    @Override
    public synchronized void stop() {
        if (watchdog == null) {
            return;
        }
        watchdog.destroyForcibly().onExit().join();
        watchdog = null;
        try {
            stopPostmaster(new PostgresPrograms(folder));
        } catch (IOException e) {
            throw failure("stop", e);
        }
    }

    private Database database(String name) {
        return new Database(
                "jdbc:postgresql://" + Loopback.HOST + ":" + port() + "/" + name, USER, settings.secret("password"));
    }

    /** Builds the cluster beside its place, so that a crash half way leaves nothing to mistake for one. */
    private void initialise(PostgresPrograms programs) throws IOException {
        Path draft = folder.resolve("data.draft");
        Path password = folder.resolve("password.draft");
        PrivateFiles.deleteTree(draft);
        PrivateFiles.write(password, database().password());
        try {
            programs.run(
                    "initdb",
                    "--pgdata=" + draft.getFileName(),
                    "--username=" + USER,
                    "--pwfile=" + password.getFileName(),
                    "--auth=scram-sha-256",
                    "--encoding=UTF8",
                    "--locale=C",
                    "--locale-provider=builtin",
                    "--builtin-locale=C.UTF-8",
                    durable ? "--sync-method=fsync" : "--no-sync");
        } finally {
            Files.delete(password);
        }
        Files.move(draft, folder.resolve(DATA), StandardCopyOption.ATOMIC_MOVE);
        PrivateFiles.flush(folder);
    }

    private String configuration() {
        // Failed statements are logged without their text and values, which can name a person.
        return """
                listen_addresses = '%s'
                unix_socket_directories = ''
                fsync = %s
                synchronous_commit = on
                max_connections = 200
                shared_buffers = 64MB
                dynamic_shared_memory_type = mmap
                io_method = sync
                jit = off
                timezone = 'UTC'
                log_checkpoints = off
                log_error_verbosity = terse
                log_min_error_statement = panic
                """.formatted(Loopback.HOST, durable ? "on" : "off");
    }

    /** Stops this folder's server, also one left by a killed JVM. A process that only has its old id is left alone. */
    private void stopPostmaster(PostgresPrograms programs) throws IOException {
        Path pidFile = folder.resolve(DATA).resolve("postmaster.pid");
        if (isRunning(pidFile)) {
            try {
                programs.run("pg_ctl", "stop", "--mode=fast", WAIT);
            } catch (IOException e) {
                // It may have been on its way down already.
                if (isRunning(pidFile)) {
                    throw e;
                }
            }
        }
        Files.deleteIfExists(pidFile);
    }

    /** The file's lines begin with the process id, the data folder, the start time and the port. */
    private boolean isRunning(Path pidFile) throws IOException {
        try {
            List<String> lines = Files.readAllLines(pidFile);
            return lines.size() >= 4
                    && Files.isSameFile(Path.of(lines.get(1)), folder.resolve(DATA))
                    && ProcessHandle.of(Long.parseLong(lines.get(0)))
                            .flatMap(process -> process.info().commandLine())
                            .filter(command -> command.endsWith("postgres -p " + lines.get(3)))
                            .isPresent();
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    private DredgeException failure(String action, IOException cause) {
        return new DredgeException(
                ErrorCode.UNAVAILABLE,
                "Cannot " + action + " the embedded PostgreSQL: " + cause.getMessage() + "\nIts log is "
                        + folder.resolve(LOG) + ". " + ALTERNATIVE,
                cause);
    }
}
