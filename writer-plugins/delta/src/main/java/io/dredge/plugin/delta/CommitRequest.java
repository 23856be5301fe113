package io.dredge.plugin.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;

/** One commit on its way to the coordinator. Sending it twice is safe: the coordinator knows it by its content. */
final class CommitRequest {
    static final String CATALOG = "dredge.catalog";
    static final String TOKEN = "dredge.token";
    static final String PATIENCE = "dredge.patience";

    enum Outcome {
        COMMITTED,
        SENT_BACK,
        NOT_CONNECTED
    }

    private static final String APPLICATION = UUID.randomUUID().toString();
    private static final Duration ANSWER_WITHIN = Duration.ofMinutes(3);
    private static final long LONGEST_PAUSE_MILLIS = 5_000;
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10))
            .build();

    private final HttpRequest request;
    private final long patienceNanos;
    private final String subject;

    CommitRequest(Configuration settings, String table, long version, List<String> actions) throws IOException {
        subject = "version " + version + " of " + table;
        // Delta tries a commit again on the thread that began it, which so keeps its place in the queue.
        URI uri = URI.create(setting(settings, CATALOG).replaceAll("/+$", "") + "/delta/commits/" + version
                + "?location=" + URLEncoder.encode(table, UTF_8) + "&application=" + APPLICATION + "&writer="
                + APPLICATION + "-" + Thread.currentThread().getId());
        request = HttpRequest.newBuilder(uri)
                .timeout(ANSWER_WITHIN)
                .header("Authorization", "Bearer " + setting(settings, TOKEN))
                .header("Content-Type", "application/x-ndjson")
                .POST(HttpRequest.BodyPublishers.ofString(String.join("\n", actions) + "\n", UTF_8))
                .build();
        patienceNanos = settings.getTimeDuration(PATIENCE, TimeUnit.MINUTES.toNanos(5), TimeUnit.NANOSECONDS);
    }

    /** Never goes around a coordinator that is down, since that could overwrite another writer's commit. */
    Outcome send() throws IOException {
        long start = System.nanoTime();
        try {
            for (long pause = 100; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
                HttpResponse<String> answer = null;
                String trouble;
                try {
                    answer = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
                    trouble = answer.body();
                } catch (IOException e) {
                    trouble = e.toString();
                }
                if (answer != null && answer.statusCode() < 500 && answer.statusCode() != 429) {
                    return outcome(answer);
                }
                if (System.nanoTime() - start > patienceNanos) {
                    throw new IOException("Dredge's coordinator did not confirm " + subject
                            + ", which may or may not be committed: " + trouble);
                }
                Thread.sleep(pause);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while committing " + subject);
        }
    }

    private Outcome outcome(HttpResponse<String> answer) throws IOException {
        if (answer.statusCode() == 204) {
            return Outcome.COMMITTED;
        } else if (answer.statusCode() == 409 && answer.body().contains("\"CommitFailedException\"")) {
            return Outcome.SENT_BACK;
        } else if (answer.statusCode() == 404 && answer.body().contains("\"table_not_found\"")) {
            return Outcome.NOT_CONNECTED;
        }
        throw new IOException("Dredge's coordinator refused " + subject + " with status " + answer.statusCode() + ": "
                + answer.body());
    }

    private static String setting(Configuration settings, String name) throws IOException {
        char[] value = settings.getPassword(name);
        if (value == null || value.length == 0) {
            throw new IOException("Set spark.hadoop." + name + " for Dredge's LogStore");
        }
        return new String(value).strip();
    }
}
