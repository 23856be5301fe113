package io.dredge.system.attached;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.dredge.embedded.Loopback;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The calls of AWS Glue that Iceberg's client makes, in memory. It shows that the client is wired up, and no more. */
final class GlueStandIn implements AutoCloseable {
    static final String KEY_ID = "test-key-id";
    private static final JsonMapper JSON = new JsonMapper();

    private final HttpServer server = HttpServer.create(new InetSocketAddress(Loopback.HOST, 0), 0);
    private final Map<String, Map<String, ObjectNode>> databases = new HashMap<>();

    GlueStandIn() throws IOException {
        server.createContext("/", this::serve);
        server.start();
    }

    String endpoint() {
        return "http://" + Loopback.HOST + ":" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException {
        JsonNode request = JSON.readTree(exchange.getRequestBody().readAllBytes());
        String action = exchange.getRequestHeaders().getFirst("X-Amz-Target").replace("AWSGlue.", "");
        Map<String, ?> answer =
                exchange.getRequestHeaders().getFirst("Authorization").contains(KEY_ID)
                        ? answer(action, request)
                        : error("UnrecognizedClient");
        byte[] body = JSON.writeValueAsBytes(answer);
        exchange.sendResponseHeaders(answer.containsKey("__type") ? 400 : 200, body.length);
        try (exchange) {
            exchange.getResponseBody().write(body);
        }
    }

    private Map<String, ?> answer(String action, JsonNode request) {
        String database = request.path("DatabaseName").asString("");
        Map<String, ObjectNode> tables = databases.getOrDefault(database, new HashMap<>());
        String name = request.has("TableInput")
                ? request.at("/TableInput/Name").asString()
                : request.path("Name").asString("");
        ObjectNode table = tables.get(name);
        if (table == null && action.matches("(Get|Update|Delete)Table")) {
            return error("EntityNotFound");
        }
        switch (action) {
            case "GetDatabases":
                return Map.of(
                        "DatabaseList",
                        databases.keySet().stream()
                                .map(each -> Map.of("Name", each))
                                .toList());
            case "GetDatabase":
                return databases.containsKey(name) ? Map.of("Database", Map.of("Name", name)) : error("EntityNotFound");
            case "GetTables":
                return Map.of("TableList", List.copyOf(tables.values()));
            case "GetTable":
                return Map.of("Table", table);
            case "CreateDatabase":
                databases.put(request.at("/DatabaseInput/Name").asString(), new HashMap<>());
                return Map.of();
            case "DeleteTable":
                tables.remove(name);
                return Map.of();
            default:
                if (table != null && !table.get("VersionId").equals(request.get("VersionId"))) {
                    return error("ConcurrentModification");
                }
                ObjectNode next = ((ObjectNode) request.get("TableInput")).put("DatabaseName", database);
                tables.put(name, next.put("VersionId", Long.toString(System.nanoTime())));
                return Map.of();
        }
    }

    private static Map<String, ?> error(String kind) {
        return Map.of("__type", kind + "Exception", "message", kind);
    }
}
