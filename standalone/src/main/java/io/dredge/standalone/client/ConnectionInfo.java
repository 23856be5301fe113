package io.dredge.standalone.client;

import io.dredge.storage.S3Settings;

/** What {@code connection.json} holds: all that a client needs to reach a running Dredge. */
public record ConnectionInfo(String api, String catalog, String token, String kafka, S3Settings s3) {
    public static final String FILE = "connection.json";

    @Override
    public String toString() {
        return api;
    }
}
