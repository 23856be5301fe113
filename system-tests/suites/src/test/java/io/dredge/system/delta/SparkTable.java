package io.dredge.system.delta;

import io.dredge.harness.ByteScanner;
import io.dredge.harness.Checkout;
import io.dredge.harness.DeltaSpark;
import io.dredge.harness.ErasureClient;
import io.dredge.harness.HandwrittenLog;
import io.dredge.harness.Shared;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** A connected Delta table that the shared Spark wrote, and judges. */
record SparkTable(String id, String location) {
    static final Map<String, Object> EVERYTHING_OLD = Map.of("olderThan", "0s", "retainLast", 1);
    static final Map<String, Object> ANY_TWO = Map.of("minInputFiles", 2);

    static SparkTable local(String definition) {
        return at("file://" + Checkout.scratch("delta"), definition);
    }

    static SparkTable at(String location, String definition) {
        return new SparkTable(
                DeltaSpark.create(Shared.dredge(), DeltaSpark.shared(), location, definition)
                        .id(),
                location);
    }

    Path folder() {
        return Path.of(location.substring("file://".length()));
    }

    /** Runs a statement in which {@code $t} is the table and {@code $path} its location. */
    List<List<String>> sql(String statement) {
        List<List<String>> rows = DeltaSpark.shared()
                .sql(statement
                        .replace("$t", DeltaSpark.nameOf(location))
                        .replace("$path", location.replaceFirst("^s3:", "s3a:")));
        Shared.endWriterSessions();
        return rows;
    }

    String value(String statement) {
        return sql(statement).get(0).get(0);
    }

    List<String> rows() {
        return DeltaSpark.shared().fingerprint(DeltaSpark.nameOf(location));
    }

    JsonNode run(String job, Map<String, ?> options) {
        return Shared.dredge().api().run(id, job, options);
    }

    JsonNode health() {
        return Shared.dredge().api().get("/tables/" + id + "/health?fresh=true");
    }

    long version() {
        return Long.parseLong(health().get("version").asString());
    }

    /** The actions of a kind in the newest commit. */
    List<JsonNode> newest(String kind) {
        return HandwrittenLog.actions(Shared.dredge().storage(), location, version(), kind);
    }

    /** Declares identity columns under a type that no other test uses, and returns that. */
    String declare(String suffix, String... columns) {
        String type = id.split("\\.", -1)[1] + "_" + suffix;
        new ErasureClient(Shared.dredge().api()).declare(id, type, columns);
        return type;
    }

    List<String> filesHolding(String value) {
        return new ByteScanner(value).at(Shared.dredge(), location);
    }
}
