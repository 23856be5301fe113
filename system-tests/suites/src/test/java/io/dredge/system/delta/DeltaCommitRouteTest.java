package io.dredge.system.delta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.harness.Api;
import io.dredge.harness.Checkout;
import io.dredge.harness.DeltaSpark;
import io.dredge.harness.HandwrittenLog;
import io.dredge.harness.Shared;
import io.dredge.service.errors.JsonLimits;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The route that the writers' plug-in calls. */
class DeltaCommitRouteTest {
    private final HandwrittenLog log = new HandwrittenLog(Checkout.scratch("route"), Map.of());

    private Api.Answer send(long version, String writer, String body) {
        return Api.send(
                new Api(Shared.dredge().setting("catalog"), Shared.dredge().setting("token"))
                        .request("/delta/commits/" + version + "?application=a&writer=" + writer + "&location="
                                + URLEncoder.encode("file:" + log.folder(), UTF_8))
                        .POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    private static String entry(String name) {
        return HandwrittenLog.add(name, 1, "{}") + "\n";
    }

    @Test
    void writesEachVersionOnceAndInOrder() throws IOException {
        String first = entry("a");
        assertThat(send(1, "w", first).body()).contains("table_not_found");
        DeltaSpark.connect(Shared.dredge(), log.location());

        assertThat(send(1, "w", first).status()).isEqualTo(204);
        assertThat(send(1, "w", first).status()).as("a repeated request").isEqualTo(204);
        assertThat(send(1, "w", entry("b")).body()).contains("CommitFailedException");
        assertThat(send(3, "w", entry("b")).body()).contains("gap");
        assertThat(send(2, "w", "{\"add\":").body()).contains("not a valid action");
        assertThat(send(2, "w", entry("b")).status()).isEqualTo(204);
        assertThat(log.commitFile(1)).hasContent(first);

        for (int version : List.of(1, 2)) {
            Files.delete(log.commitFile(version));
            assertThat(send(version, "w", entry("c")).body()).contains("was committed before");
            assertThat(log.commitFile(version)).doesNotExist();
        }
    }

    @Test
    void refusesTooManyActionsAndAnActionOfTooManyValues() {
        DeltaSpark.connect(Shared.dredge(), log.location());
        String values = "{\"commitInfo\": {\"a\": [" + "{},".repeat(JsonLimits.MOST_TOKENS / 2) + "{}]}}";

        assertThat(send(1, "w", values).status()).isEqualTo(413);
        assertThat(send(1, "w", "{}".repeat(JsonLimits.MOST_TOKENS + 1)).status())
                .isEqualTo(413);
        assertThat(log.commitFile(1)).doesNotExist();
    }

    @Test
    void followsAWriterThatCommitsByItselfOnALocalDisk() {
        DeltaSpark.connect(Shared.dredge(), log.location());
        assertThat(send(1, "w", entry("a")).status()).isEqualTo(204);
        log.commit(entry("b"));

        assertThat(send(2, "w", entry("c")).status()).isEqualTo(409);
        assertThat(send(3, "w", entry("c")).status()).isEqualTo(204);
    }

    @Test
    void givesRacingWritersEveryCommit() {
        DeltaSpark.connect(Shared.dredge(), log.location());
        ExecutorService threads = Executors.newFixedThreadPool(4);
        IntStream.range(0, 4)
                .mapToObj(writer -> CompletableFuture.runAsync(
                        () -> {
                            for (int version = 1, done = 0; done < 5; version++) {
                                int status = send(version, "w" + writer, entry(writer + "-" + done))
                                        .status();
                                assertThat(status).isIn(204, 409);
                                done += status == 204 ? 1 : 0;
                            }
                        },
                        threads))
                .toList()
                .forEach(CompletableFuture::join);
        threads.shutdown();

        assertThat(LongStream.rangeClosed(1, 20)
                        .mapToObj(version -> HandwrittenLog.actions(
                                        Shared.dredge().storage(), log.location(), version, "add")
                                .get(0)
                                .get("path")))
                .doesNotHaveDuplicates();
        assertThat(log.commitFile(21)).doesNotExist();
    }
}
