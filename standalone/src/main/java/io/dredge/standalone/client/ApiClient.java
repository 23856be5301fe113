package io.dredge.standalone.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.store.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Calls the REST API. It uses {@link HttpURLConnection}, which is ready well before the JDK's newer client. */
public final class ApiClient {
    public static final String JSON_TYPE = "application/json";

    private static final int CONNECT_MILLIS = 10_000;
    private static final int ANSWER_MILLIS = 600_000;

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Answer(int status, byte[] body) {}

    private final String address;
    private final String token;

    public ApiClient(String address, String token) {
        if (!address.matches("https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?")) {
            throw new DredgeException(
                    ErrorCode.INVALID_OPTION,
                    "The API's address must be like https://host:8080, not '" + address + "'");
        }
        if (!token.strip().matches("[!-~]+")) {
            throw new DredgeException(ErrorCode.INVALID_OPTION, "The token must be one word of ASCII characters");
        }
        this.address = address.replaceFirst("(/api/v1)?/*$", "");
        this.token = token.strip();
    }

    /** An answer without a body comes as an empty object. */
    JsonNode parse(byte[] answer) {
        try {
            return answer.length == 0 ? Json.MAPPER.createObjectNode() : Json.MAPPER.readTree(answer);
        } catch (JacksonException e) {
            throw new DredgeException(
                    ErrorCode.UNAVAILABLE, address + " did not answer in JSON. Is it Dredge's API?", e);
        }
    }

    /** The body of a 2xx answer, as it came. Any other answer is thrown with the server's own code and words. */
    public byte[] exchange(String method, String path, @Nullable String type, byte @Nullable [] body) {
        Map<String, String> headers =
                new HashMap<>(Map.of("Authorization", "Bearer " + token, "Accept", JSON_TYPE + ", */*;q=0.5"));
        if (body != null && type != null) {
            headers.put("Content-Type", type);
        }
        Answer answer;
        try {
            URI uri = URI.create(address + "/api/v1" + path);
            answer = method.equals("PATCH") ? patch(uri, headers, body) : call(method, uri, headers, body);
        } catch (IllegalArgumentException e) {
            throw unreachable(e);
        } catch (IOException e) {
            String outcome = method.equals("GET") ? "" : ". The request may or may not have been carried out.";
            throw new DredgeException(
                    ErrorCode.UNAVAILABLE, "No answer from " + address + ": " + e.getMessage() + outcome, e);
        }
        if (answer.status / 100 != 2) {
            throw refusal(answer.status, answer.body);
        }
        return answer.body;
    }

    private Answer call(String method, URI uri, Map<String, String> headers, byte @Nullable [] body)
            throws IOException {
        HttpURLConnection http = (HttpURLConnection) uri.toURL().openConnection();
        http.setRequestMethod(method);
        http.setConnectTimeout(CONNECT_MILLIS);
        http.setReadTimeout(ANSWER_MILLIS);
        http.setInstanceFollowRedirects(false);
        headers.forEach(http::setRequestProperty);
        if (body != null) {
            http.setDoOutput(true);
            // Streaming also stops the JDK from sending a POST again when its answer is lost.
            http.setFixedLengthStreamingMode(body.length);
        }
        try {
            http.connect();
        } catch (IOException e) {
            throw unreachable(e);
        }
        if (body != null) {
            try (OutputStream out = http.getOutputStream()) {
                out.write(body);
            }
        }
        int status = http.getResponseCode();
        try (InputStream in = status < 400 ? http.getInputStream() : http.getErrorStream()) {
            return new Answer(status, in == null ? new byte[0] : in.readAllBytes());
        }
    }

    /** {@link HttpURLConnection} refuses this one method. */
    private Answer patch(URI uri, Map<String, String> headers, byte @Nullable [] body) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(uri)
                .timeout(Duration.ofMillis(ANSWER_MILLIS))
                .method("PATCH", body == null ? BodyPublishers.noBody() : BodyPublishers.ofByteArray(body));
        headers.forEach(request::header);
        try {
            HttpResponse<byte[]> response = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .connectTimeout(Duration.ofMillis(CONNECT_MILLIS))
                    .build()
                    .send(request.build(), BodyHandlers.ofByteArray());
            return new Answer(response.statusCode(), response.body());
        } catch (ConnectException | HttpConnectTimeoutException e) {
            throw unreachable(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", e);
        }
    }

    private DredgeException unreachable(Exception cause) {
        return new DredgeException(
                ErrorCode.UNAVAILABLE, "Cannot reach Dredge at " + address + " (" + cause + "). Is it running?", cause);
    }

    private DredgeException refusal(int status, byte[] answer) {
        if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
            return new DredgeException(ErrorCode.UNAUTHENTICATED, address + " does not accept the token");
        }
        JsonNode problem;
        try {
            problem = Json.MAPPER.readTree(new String(answer, UTF_8));
        } catch (JacksonException notAProblem) {
            problem = Json.MAPPER.missingNode();
        }
        String code = problem.path("code").asString("");
        return new DredgeException(
                Stream.of(ErrorCode.values())
                        .filter(known -> known.code().equals(code))
                        .findFirst()
                        .orElse(status > 500 ? ErrorCode.UNAVAILABLE : ErrorCode.INVALID_REQUEST),
                problem.path("detail").asString(address + " answered with HTTP status " + status));
    }
}
