package io.dredge.benchmarks.store;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * An object or a part of one. Copies share the array, so nobody may change it.
 *
 * @param tag the ETag, which is unique but no hash of the content, as on S3 for an object under a KMS key
 * @param headers the content type and the user's metadata
 */
@SuppressWarnings("ArrayRecordComponent")
record StoredObject(byte[] content, Instant modified, String tag, Map<String, String> headers) {
    private static final AtomicLong TAGS = new AtomicLong(1L << 60);

    /** S3 keeps whole seconds. */
    StoredObject(byte[] content, Instant modified, Map<String, String> headers) {
        this(
                content,
                modified.truncatedTo(ChronoUnit.SECONDS),
                "\"0000000000000000" + Long.toHexString(TAGS.incrementAndGet()) + "\"",
                headers);
    }
}
