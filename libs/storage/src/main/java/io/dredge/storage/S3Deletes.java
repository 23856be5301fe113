package io.dredge.storage;

import io.dredge.core.cleanup.ParallelCalls;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Deletes in bulk. Whatever the store does not confirm by name is tried again alone, and reported if that fails. */
record S3Deletes(S3Client client) {
    private static final int BATCH = 1000;
    private static final Set<Integer> NO_BULK_DELETE = Set.of(400, 405, 501);

    record Target(String bucket, String key, @Nullable String versionId) {
        Target(String location, @Nullable String versionId) {
            this(S3Location.file(location), versionId);
        }

        private Target(S3Location file, @Nullable String versionId) {
            this(file.bucket(), file.key(), versionId);
        }
    }

    /** Returns the items that remain, with the cause. */
    <T> Map<T, String> delete(Collection<T> items, Function<T, Target> target) {
        Map<Target, String> failed = new ConcurrentHashMap<>();
        items.stream()
                .map(target)
                .distinct()
                .collect(Collectors.groupingBy(Target::bucket))
                .forEach((bucket, targets) -> {
                    for (int from = 0; from < targets.size(); from += BATCH) {
                        deleteBatch(bucket, targets.subList(from, Math.min(from + BATCH, targets.size())), failed);
                    }
                });
        Map<T, String> remaining = new LinkedHashMap<>();
        for (T item : items) {
            String cause = failed.get(target.apply(item));
            if (cause != null) {
                remaining.put(item, cause);
            }
        }
        return remaining;
    }

    private void deleteBatch(String bucket, List<Target> batch, Map<Target, String> failed) {
        Set<Target> confirmed;
        try {
            confirmed = batch.size() == 1 ? Set.of() : deleteInBulk(bucket, batch);
        } catch (SdkException e) {
            batch.forEach(target -> failed.put(target, String.valueOf(e.getMessage())));
            return;
        }
        List<Target> unconfirmed =
                batch.stream().filter(target -> !confirmed.contains(target)).toList();
        if (unconfirmed.size() == 1) {
            deleteAlone(unconfirmed.get(0), failed);
        } else {
            ParallelCalls.forEach(unconfirmed, target -> deleteAlone(target, failed));
        }
    }

    private Set<Target> deleteInBulk(String bucket, List<Target> batch) {
        List<ObjectIdentifier> objects = batch.stream()
                .map(target -> ObjectIdentifier.builder()
                        .key(target.key())
                        .versionId(target.versionId())
                        .build())
                .toList();
        try {
            return client
                    .deleteObjects(request -> request.bucket(bucket).delete(delete -> delete.objects(objects)))
                    .deleted()
                    .stream()
                    .map(deleted -> new Target(bucket, deleted.key(), deleted.versionId()))
                    .collect(Collectors.toSet());
        } catch (S3Exception e) {
            if (NO_BULK_DELETE.contains(e.statusCode())) {
                return Set.of();
            }
            throw e;
        }
    }

    private void deleteAlone(Target target, Map<Target, String> failed) {
        try {
            client.deleteObject(
                    request -> request.bucket(target.bucket()).key(target.key()).versionId(target.versionId()));
        } catch (SdkException e) {
            if (!isAlreadyGone(e)) {
                failed.put(target, String.valueOf(e.getMessage()));
            }
        }
    }

    private static boolean isAlreadyGone(SdkException e) {
        return e instanceof NoSuchKeyException
                || (e instanceof S3Exception refusal
                        && "NoSuchVersion".equals(refusal.awsErrorDetails().errorCode()));
    }
}
