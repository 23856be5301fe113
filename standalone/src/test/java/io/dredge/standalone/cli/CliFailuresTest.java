package io.dredge.standalone.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.dredge.core.job.JobType;
import io.dredge.embedded.Loopback;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the command line says when its arguments, or the server's answers, are not as they should be. */
class CliFailuresTest {
    private record Answer(int status, String body) {}

    private static final Answer LOST = new Answer(0, "");

    @TempDir
    Path folder;

    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private HttpServer server;

    @BeforeEach
    void serve() throws IOException {
        server = HttpServer.create(new InetSocketAddress(Loopback.HOST, 0), 0);
        server.createContext("/", exchange -> {
            exchange.getRequestBody().readAllBytes();
            requests.add(exchange.getRequestMethod() + " " + exchange.getRequestURI());
            Answer answer = answers.remove();
            if (answer != LOST) {
                exchange.sendResponseHeaders(answer.status(), 0);
                exchange.getResponseBody().write(answer.body().getBytes(UTF_8));
            }
            exchange.close();
        });
        server.start();
        environment.put("DREDGE_API", "http://127.0.0.1:" + server.getAddress().getPort() + "/api/v1/");
        environment.put("DREDGE_TOKEN", "secret");
        environment.put("DREDGE_DATA", folder.resolve("data").toString());
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            compcat t                       | 2 | Did you mean: dredge compact
            compact                         | 2 | Missing required parameter: 'TABLE'
            compact t --min-input-files few | 2 | 'few' is not an int
            compact ..                      | 1 | '..' is not a name or an id
            jobs --api ftp://127.0.0.1      | 1 | must be like https://host:8080
            api POST /jobs absent.json      | 1 | There is no file absent.json
            api POST /jobs .                | 1 | Cannot read .: Is a directory
            tokens create ci operator       | 1 | Write ROLE=SCOPE
            up --port 70000                 | 1 | --port must be between
            up --warehouse /tmp/tables      | 1 | --warehouse must be like
            """)
    void badArgumentsAreNamedAndChangeNothing(String arguments, int code, String message) {
        assertThat(run(arguments.split(" "))).isEqualTo(code);

        assertThat(err.toString()).contains(message).doesNotContain("\tat ");
        assertThat(requests).isEmpty();
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void upOnAPortInUseNamesItAndLeavesNoFolder() {
        String port = Integer.toString(server.getAddress().getPort());

        assertThat(run("up", "--port", port)).isOne();

        assertThat(err.toString()).contains("port " + port, "--port");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aFolderWithNoRunningDredgeIsNamed() {
        assertThat(run("jobs", "--data", folder.toString())).isOne();
        assertThat(err.toString()).contains("No Dredge is running on " + folder);
    }

    @Test
    void aDataFoldersTokenIsNotSentToAnotherAddress() throws IOException {
        environment.remove("DREDGE_TOKEN");
        Files.writeString(
                Files.createDirectory(folder.resolve("data")).resolve("connection.json"), "{\"token\": \"own\"}");

        assertThat(run("jobs")).isOne();

        assertThat(err.toString()).contains("Set DREDGE_TOKEN");
        assertThat(requests).isEmpty();
    }

    @Test
    void aStoppedServerIsNamed() {
        server.stop(0);
        assertThat(run("jobs")).isOne();
        assertThat(err.toString()).contains("Cannot reach Dredge at http://127.0.0.1:");
    }

    @Test
    void answersThatAreNotDredgesAreExplained() {
        answers.addAll(List.of(new Answer(200, "<html>"), new Answer(502, "<html>"), new Answer(401, "")));

        assertThat(List.of(run("jobs"), run("jobs"), run("rollback", "t", "1"))).containsOnly(1);

        assertThat(err.toString())
                .containsSubsequence("did not answer in JSON", "HTTP status 502", "does not accept the token");
    }

    @Test
    void aRequestWhoseAnswerIsLostIsNotSentAgain() {
        answers.add(LOST);

        assertThat(run("compact", "lake.a b.c/d")).isOne();

        assertThat(requests).containsExactly("POST /api/v1/tables/lake.a%20b.c%2Fd/jobs");
        assertThat(err.toString()).contains("may or may not have been carried out");
    }

    @Test
    void eachScheduledJobHasACommandOfItsName() {
        for (JobType type : JobType.SCHEDULED) {
            answers.add(new Answer(202, "{\"id\": \"1\"}"));

            assertThat(run(type.id(), "lake.a.b", "--no-wait")).as(type.id()).isZero();
        }
    }

    @Test
    void aPatchIsSentOnceAndItsRefusalIsShown() {
        answers.addAll(
                List.of(new Answer(200, "{\"columns\": []}"), new Answer(400, "{\"detail\": \"No such key\"}"), LOST));

        assertThat(run("schema", "drop", "lake.a.b", "c", "--json")).isZero();
        assertThat(List.of(run("api", "PATCH", "/policies/lake"), run("api", "PATCH", "/policies/lake")))
                .containsOnly(1);

        assertThat(requests)
                .containsExactly(
                        "PATCH /api/v1/tables/lake.a.b/schema",
                        "PATCH /api/v1/policies/lake",
                        "PATCH /api/v1/policies/lake");
        assertThat(err.toString()).containsSubsequence("No such key", "may or may not have been carried out");
    }

    @Test
    void aWaitShowsProgressOutlastsARestartAndFailsWithTheJob() {
        answers.add(new Answer(200, """
                {"status": "running", "progress":
                 {"stage": "rewriting", "groupsDone": 1, "groupsTotal": 4, "bytesDone": 2048, "bytesTotal": 8192}}"""));
        answers.add(new Answer(503, ""));
        answers.add(new Answer(200, "{\"status\": \"failed\", \"error\": {\"detail\": \"a.parquet is cut short\"}}"));

        assertThat(run("jobs", "wait", "1", "--json")).isOne();

        assertThat(err.toString())
                .containsSubsequence("rewriting: 1 of 4 file groups, 2.0KB of 8.0KB", "a.parquet is cut short");
        assertThat(out.toString()).startsWith("{").contains("failed");
    }

    private int run(String... arguments) {
        return Cli.run(environment, new PrintWriter(out, true), new PrintWriter(err, true), arguments);
    }
}
