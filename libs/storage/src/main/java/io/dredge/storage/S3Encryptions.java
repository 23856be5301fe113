package io.dredge.storage;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.Optional;
import software.amazon.awssdk.core.SdkResponse;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * Finds out how objects are encrypted. Listings do not say, but the answers to GET, HEAD and PUT do, so an object that
 * was read or written lately costs no request.
 */
final class S3Encryptions {
    private static final int BAD_REQUEST = 400;

    private final S3Client client;
    // An owner can give an object another key in place.
    private final Cache<String, Encryption> known = Caffeine.newBuilder()
            .maximumSize(20_000)
            .expireAfterWrite(Duration.ofMinutes(5))
            .executor(Runnable::run)
            .build();

    S3Encryptions(S3Client client) {
        this.client = client;
    }

    /** Empty if the object is missing, or under a key that only its writers have (SSE-C). */
    Optional<Encryption> of(S3Location file) {
        return Optional.ofNullable(known.getIfPresent(nameOf(file))).or(() -> file.call(() -> ask(file)));
    }

    /** The answers to GET, HEAD and PUT have these fields, but no common type that names them. */
    Encryption note(S3Location file, SdkResponse answer) {
        Encryption encryption = new Encryption(
                answer.getValueForField("ServerSideEncryption", String.class).orElse(null),
                answer.getValueForField("SSEKMSKeyId", String.class).orElse(null),
                answer.getValueForField("BucketKeyEnabled", Boolean.class).orElse(false));
        known.put(nameOf(file), encryption);
        return encryption;
    }

    void forget(S3Location file) {
        known.invalidate(nameOf(file));
    }

    private Optional<Encryption> ask(S3Location file) {
        try {
            return Optional.of(note(
                    file, client.headObject(head -> head.bucket(file.bucket()).key(file.key()))));
        } catch (NoSuchKeyException e) {
            return Optional.empty();
        } catch (S3Exception e) {
            if (e.statusCode() == BAD_REQUEST && needsCustomerKey(file)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** The refusal of a HEAD names no cause, and an expired token has the same status. */
    private boolean needsCustomerKey(S3Location file) {
        try {
            client.getObject(get -> get.bucket(file.bucket()).key(file.key())).abort();
            return false;
        } catch (S3Exception e) {
            return e.awsErrorDetails() != null
                    && "InvalidRequest".equals(e.awsErrorDetails().errorCode());
        }
    }

    private static String nameOf(S3Location file) {
        return file.bucket() + "/" + file.key();
    }
}
