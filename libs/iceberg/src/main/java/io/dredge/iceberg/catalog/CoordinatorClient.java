package io.dredge.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.dredge.core.commit.JobFence;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/** Calls the coordinator's internal routes. Each call has an idempotency key, so a lost answer is asked for again. */
final class CoordinatorClient {
    private static final int ATTEMPTS = 5;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(200);
    private static final Duration ANSWER_WITHIN = Duration.ofMinutes(3);

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10))
            .build();
    private final URI catalog;
    private final String token;

    /** The commit was refused because its turn had run out. */
    static final class TurnExpiredException extends CommitFailedException {
        TurnExpiredException(String message) {
            super("%s", message);
        }
    }

    record Answer(int status, @Nullable String etag, byte[] body) {
        JsonNode json() {
            try {
                return JsonUtil.mapper().readTree(body);
            } catch (IOException e) {
                throw new DredgeException(ErrorCode.UNAVAILABLE, "The coordinator's answer is not JSON", e);
            }
        }
    }

    CoordinatorClient(URI catalog, String token) {
        this.catalog = catalog;
        this.token = token;
    }

    static String json(Object value) {
        return JsonUtil.mapper().valueToTree(value).toString();
    }

    /** Throws a transient error if the outcome is unknown, and any other if the call changed nothing. */
    Answer call(String method, String path, @Nullable JobFence fence, Map<String, String> headers, String body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create(RESTUtil.stripTrailingSlash(catalog.toString()) + CoordinatorProtocol.TABLES + path))
                .method(method, BodyPublishers.ofString(body, UTF_8))
                .timeout(ANSWER_WITHIN)
                .header("Authorization", "Bearer " + token)
                .header("Content-Type", "application/json");
        headers.forEach(request::header);
        RESTUtil.idempotencyHeaders().forEach(request::header);
        if (fence != null) {
            request.header(CoordinatorProtocol.FENCE_HEADER, CoordinatorProtocol.header(fence));
        }
        try {
            for (int attempt = 1; ; attempt++) {
                try {
                    return send(request.build());
                } catch (DredgeException e) {
                    if (!e.code().isTransient() || attempt == ATTEMPTS) {
                        throw e;
                    }
                    Thread.sleep(FIRST_PAUSE.toMillis() << (attempt - 1));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DredgeException(ErrorCode.UNAVAILABLE, "Interrupted while calling the coordinator", e);
        }
    }

    private Answer send(HttpRequest request) throws InterruptedException {
        HttpResponse<byte[]> response;
        try {
            response = http.send(request, BodyHandlers.ofByteArray());
        } catch (IOException e) {
            throw new DredgeException(ErrorCode.UNAVAILABLE, "Cannot reach the coordinator at " + catalog, e);
        }
        Answer answer = new Answer(
                response.statusCode(), response.headers().firstValue("ETag").orElse(null), response.body());
        if (answer.status() >= 400) {
            throw failure(answer);
        }
        return answer;
    }

    private static RuntimeException failure(Answer answer) {
        JsonNode error = answer.json().path("error");
        String type = error.path("type").asText();
        String message = error.path("message").asText("The coordinator answered with status " + answer.status());
        if (type.equals(CoordinatorProtocol.TURN_OVER)) {
            return new TurnExpiredException(message);
        }
        if (type.equals(CommitFailedException.class.getSimpleName())) {
            return new CommitFailedException("%s", message);
        }
        ErrorCode code = Arrays.stream(ErrorCode.values())
                .filter(known -> known.code().equals(type))
                .findFirst()
                .orElse(codeFor(answer.status()));
        return new DredgeException(code == ErrorCode.INTERNAL ? ErrorCode.UNAVAILABLE : code, message);
    }

    private static ErrorCode codeFor(int status) {
        return switch (status) {
            case 400 -> ErrorCode.INVALID_REQUEST;
            case 401, 403 -> ErrorCode.INVALID_CONFIGURATION;
            case 404 -> ErrorCode.TABLE_NOT_FOUND;
            case 409 -> ErrorCode.TABLE_EXISTS;
            case 413 -> ErrorCode.TOO_LARGE;
            default -> ErrorCode.UNAVAILABLE;
        };
    }
}
