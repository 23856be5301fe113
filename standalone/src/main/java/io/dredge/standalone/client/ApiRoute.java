package io.dredge.standalone.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.store.Json;
import java.net.URLEncoder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A path below {@code /api/v1}, with its query, and the ways to call it. */
public record ApiRoute(ApiClient client, String path) {
    /** Each {@code %s} takes one value as a path segment, whatever characters it holds. */
    public static ApiRoute of(ApiClient client, String template, Object... segments) {
        return new ApiRoute(
                client,
                template.formatted(Stream.of(segments).map(ApiRoute::segment).toArray()));
    }

    /** Adds a query parameter, unless its value is null. */
    public ApiRoute with(String name, @Nullable Object value) {
        String separator = path.contains("?") ? "&" : "?";
        return value == null ? this : new ApiRoute(client, path + separator + name + "=" + encode(value));
    }

    public JsonNode get() {
        return send("GET", null, null);
    }

    public JsonNode post() {
        return send("POST", ApiClient.JSON_TYPE, new byte[0]);
    }

    public JsonNode post(Object body) {
        return send("POST", body);
    }

    public JsonNode put(Object body) {
        return send("PUT", body);
    }

    public JsonNode delete() {
        return send("DELETE", null, null);
    }

    public JsonNode send(String method, Object body) {
        return send(method, ApiClient.JSON_TYPE, Json.MAPPER.writeValueAsBytes(body));
    }

    public JsonNode send(String method, @Nullable String type, byte @Nullable [] body) {
        return client.parse(client.exchange(method, path, type, body));
    }

    private static String segment(Object value) {
        if (value.toString().matches("\\.{0,2}")) {
            throw new DredgeException(ErrorCode.INVALID_OPTION, "'" + value + "' is not a name or an id");
        }
        return encode(value);
    }

    private static String encode(Object value) {
        return URLEncoder.encode(value.toString(), UTF_8).replace("+", "%20");
    }
}
