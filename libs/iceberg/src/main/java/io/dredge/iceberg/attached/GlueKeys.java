package io.dredge.iceberg.attached;

import java.util.Map;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/** A key pair for Iceberg's Glue client, which takes credentials only from a class that it is given by name. */
public record GlueKeys(AwsCredentials resolveCredentials) implements AwsCredentialsProvider {
    static final String ID = "glue.access-key-id";
    static final String SECRET = "glue.secret-access-key";

    public static GlueKeys create(Map<String, String> properties) {
        return new GlueKeys(AwsBasicCredentials.create(properties.get(ID), properties.get(SECRET)));
    }
}
