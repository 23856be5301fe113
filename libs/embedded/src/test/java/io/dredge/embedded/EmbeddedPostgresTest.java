package io.dredge.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedPostgresTest {
    private static Path folder;
    private static EmbeddedPostgres postgres;

    @BeforeAll
    static void create(@TempDir Path temp) throws SQLException {
        folder = temp.resolve("a folder's $name");
        postgres = new EmbeddedPostgres(folder);
        postgres.start();
        try (Connection connection = postgres.database().dataSource().getConnection()) {
            connection.createStatement().execute("CREATE TABLE kept AS SELECT 'yes' AS answer");
        }
    }

    @BeforeEach
    void start() {
        postgres.start();
    }

    @AfterAll
    static void stop() {
        postgres.stop();
    }

    @Test
    void isDurableAndListensOnLoopbackOnly() throws SQLException {
        assertThat(query("SHOW fsync")).isEqualTo("on");
        assertThat(query("SHOW synchronous_commit")).isEqualTo("on");
        assertThat(query("SHOW listen_addresses")).isEqualTo("127.0.0.1");
    }

    @Test
    void needsItsPassword() {
        Database database = postgres.database();
        assertThatThrownBy(() -> new Database(database.url(), database.user(), "wrong")
                        .dataSource()
                        .getConnection())
                .hasMessageContaining("password authentication failed");
    }

    @Test
    void recoversAfterBeingKilled() throws Exception {
        ProcessHandle postmaster = postmaster();
        List<ProcessHandle> children = postmaster.children().toList();
        postmaster.destroyForcibly();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> children.stream()
                        .allMatch(child -> child.info().command().isEmpty()));
        postgres.stop();

        postgres.start();

        assertThat(query("SELECT answer FROM kept")).isEqualTo("yes");
    }

    @Test
    void takesOverFromAServerThatOutlivedItsOwner() throws Exception {
        long survivor = postmaster().pid();
        Database before = postgres.database();
        try (EmbeddedPostgres successor = new EmbeddedPostgres(folder)) {
            successor.start();

            assertThat(postmaster().pid()).isNotEqualTo(survivor);
            assertThat(successor.database()).isEqualTo(before);
            assertThat(query("SELECT answer FROM kept")).isEqualTo("yes");
        }
        postgres.stop();
    }

    @Test
    void leavesAloneAProcessThatInheritedTheOldProcessId() throws Exception {
        List<String> lines = Files.readAllLines(pidFile());
        postgres.stop();
        Process bystander = new ProcessBuilder("sleep", "120").start();
        try {
            lines.set(0, Long.toString(bystander.pid()));
            Files.write(pidFile(), lines);

            postgres.start();

            assertThat(bystander.isAlive()).isTrue();
            assertThat(query("SELECT answer FROM kept")).isEqualTo("yes");
        } finally {
            bystander.destroy();
        }
    }

    @Test
    void namesAKeptPortThatIsTaken() throws IOException {
        postgres.stop();
        try (ServerSocket squatter = new ServerSocket(postgres.port(), 1, InetAddress.getByName(Loopback.HOST))) {
            assertThatThrownBy(postgres::start)
                    .hasMessageContainingAll("port " + squatter.getLocalPort(), "settings.properties");
        }
    }

    private static Path pidFile() {
        return folder.resolve("data/postmaster.pid");
    }

    private static ProcessHandle postmaster() throws IOException {
        return ProcessHandle.of(Long.parseLong(Files.readAllLines(pidFile()).get(0)))
                .orElseThrow();
    }

    private static String query(String sql) throws SQLException {
        try (Connection connection = postgres.database().dataSource().getConnection();
                ResultSet rows = connection.createStatement().executeQuery(sql)) {
            rows.next();
            return rows.getString(1);
        }
    }
}
