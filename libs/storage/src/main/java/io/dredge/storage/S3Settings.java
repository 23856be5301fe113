package io.dredge.storage;

import org.jspecify.annotations.Nullable;

/**
 * How to reach S3. With an endpoint, requests use path style. Without keys, the SDK's default credentials chain is
 * used.
 */
public record S3Settings(
        @Nullable String endpoint,
        String region,
        @Nullable String accessKeyId,
        @Nullable String secretAccessKey) {
    @Override
    public String toString() {
        return "S3Settings[endpoint=" + endpoint + ", region=" + region + "]";
    }
}
