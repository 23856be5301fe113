package io.dredge.worker.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.InspectionVerdict;
import io.dredge.core.erasure.SubjectIdentities;
import io.dredge.core.erasure.UnreferencedFile;
import io.dredge.storage.S3Settings;
import io.dredge.storage.SchemeRoutingStorage;
import io.dredge.tables.erasure.UnreferencedContent;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnreferencedFileInspectorTest {
    private final SubjectIdentities subjects = new SubjectIdentities(
            Map.of(
                    UUID.randomUUID(),
                    List.of(
                            Identity.parse("customer", "42", null),
                            Identity.parse("customer", "987654321", null),
                            Identity.parse("member", "C12345", null),
                            Identity.parse("email", "ann@example.com", null))),
            UnaryOperator.identity());

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bolts,42 | false
            {"offset":987654321} | false
            42.0;-42 | false
            7,C12345 | true
            C123456 | false
            "Ann@Example.com",3 | true
            """)
    void onlyADistinctiveIdentifierCountsInTextThatNoDeclarationDescribes(String text, boolean counts) {
        assertThat(new SubjectTextMatcher(subjects).distinctlyIn(text)).isEqualTo(counts);
    }

    @Test
    void aPathShowsNoIdentifier() {
        assertThat(new SubjectTextMatcher(subjects).maskPath("s3://lake/t/42/export-C12345.csv"))
                .isEqualTo("s3://lake/t/***/export-***.csv");
    }

    /** The embedded S3 server has no archive, so a script answers as S3 does. */
    @Test
    void anArchivedVersionIsUndecodableAndAnyOtherRefusalIsAFailure() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", call -> {
            String code = call.getRequestURI().getPath().contains("archived") ? "InvalidObjectState" : "AccessDenied";
            byte[] body = ("<Error><Code>" + code + "</Code><Message>No</Message></Error>").getBytes(UTF_8);
            call.sendResponseHeaders(403, body.length);
            call.getResponseBody().write(body);
            call.close();
        });
        server.start();
        String endpoint = "http://127.0.0.1:" + server.getAddress().getPort();
        try (SchemeRoutingStorage storage =
                SchemeRoutingStorage.open(new S3Settings(endpoint, "us-east-1", "test", "test"))) {
            UnreferencedFileInspector inspector = new UnreferencedFileInspector(storage, subjects, unreferenced -> {
                new UnreferencedContent(storage, unreferenced).asParquet();
                return InspectionVerdict.CLEAN;
            });

            assertThat(inspector.inspect(oldVersion("archived"))).isEqualTo(InspectionVerdict.UNDECODABLE);
            assertThatThrownBy(() -> inspector.inspect(oldVersion("denied"))).hasMessageContaining("Cannot access");
        } finally {
            server.stop(0);
        }
    }

    private static UnreferencedFile oldVersion(String name) {
        String location = "s3://lake/t/data/" + name + ".parquet";
        return new UnreferencedFile(location, location, "v1", 1_000, Instant.EPOCH, UnreferencedFile.Kind.DISCARDED);
    }
}
