package io.dredge.storage;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.ListMultipartUploadsRequest;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsRequest;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Lists what is stored under a prefix, to the last page. A page may be empty and still not be the last. */
record S3Listings(S3Client client, Set<String> unsortedBuckets) {
    S3Listings(S3Client client) {
        this(client, ConcurrentHashMap.newKeySet());
    }

    /** Those whose paths below the prefix sort after {@code name}. */
    Stream<StoredFile> objects(S3Location prefix, String name) {
        return S3RangeListing.after(client::listObjectsV2, unsortedBuckets, prefix, name)
                .map(object -> file(prefix, object));
    }

    List<StoredFile> children(S3Location prefix) {
        // XML cannot carry every character that a key may hold.
        ListObjectsV2Request request = ListObjectsV2Request.builder()
                .bucket(prefix.bucket())
                .prefix(prefix.key())
                .delimiter("/")
                .encodingType(EncodingType.URL)
                .build();
        return pages(
                        prefix,
                        () -> client.listObjectsV2(request),
                        S3Listings::hasMore,
                        page -> client.listObjectsV2(request.copy(
                                next -> next.continuationToken(marker(prefix, page.nextContinuationToken())))))
                .flatMap(page -> Stream.concat(
                        page.contents().stream().map(object -> file(prefix, object)),
                        page.commonPrefixes().stream()
                                .map(folder -> new StoredFile(location(prefix, folder.prefix()), 0, Instant.EPOCH))))
                .filter(child -> !child.location().equals(prefix.toString()))
                .toList();
    }

    static boolean hasMore(ListObjectsV2Response page) {
        return Boolean.TRUE.equals(page.isTruncated()) || isSet(page.nextContinuationToken());
    }

    private static StoredFile file(S3Location prefix, S3Object object) {
        return new StoredFile(location(prefix, object.key()), object.size(), object.lastModified());
    }

    /** Versions and delete markers, with or without those that are a key's present content. */
    Stream<StoredVersion> versions(S3Location prefix, boolean withCurrent) {
        ListObjectVersionsRequest request = ListObjectVersionsRequest.builder()
                .bucket(prefix.bucket())
                .prefix(prefix.key())
                .encodingType(EncodingType.URL)
                .build();
        return pages(
                        prefix,
                        () -> client.listObjectVersions(request),
                        page -> Boolean.TRUE.equals(page.isTruncated()),
                        page -> client.listObjectVersions(
                                request.copy(next -> next.keyMarker(marker(prefix, page.nextKeyMarker()))
                                        .versionIdMarker(page.nextVersionIdMarker()))))
                .flatMap(page -> versions(prefix, page, withCurrent));
    }

    List<UnfinishedUpload> uploads(S3Location prefix) {
        ListMultipartUploadsRequest request = ListMultipartUploadsRequest.builder()
                .bucket(prefix.bucket())
                .prefix(prefix.key())
                .build();
        return pages(
                        prefix,
                        () -> client.listMultipartUploads(request),
                        page -> Boolean.TRUE.equals(page.isTruncated()),
                        page -> client.listMultipartUploads(
                                request.copy(next -> next.keyMarker(marker(prefix, page.nextKeyMarker()))
                                        .uploadIdMarker(page.nextUploadIdMarker()))))
                .flatMap(page -> page.uploads().stream())
                .map(upload ->
                        new UnfinishedUpload(location(prefix, upload.key()), upload.uploadId(), upload.initiated()))
                .toList();
    }

    /** A bucket whose versioning is suspended still holds its old versions. */
    boolean mayHoldVersions(S3Location location) {
        return location.call(() -> {
            try {
                return client.getBucketVersioning(get -> get.bucket(location.bucket()))
                                .status()
                        != null;
            } catch (S3Exception e) {
                return switch (e.statusCode()) {
                    case 501 -> false;
                    // Not allowed to ask, so only a listing of versions can tell.
                    case 403 -> true;
                    default -> throw e;
                };
            }
        });
    }

    private static Stream<StoredVersion> versions(
            S3Location prefix, ListObjectVersionsResponse page, boolean withCurrent) {
        return Stream.concat(
                page.versions().stream()
                        .filter(version -> withCurrent || !Boolean.TRUE.equals(version.isLatest()))
                        .map(version -> new StoredVersion(
                                location(prefix, version.key()),
                                version.versionId(),
                                version.size(),
                                version.lastModified(),
                                false)),
                page.deleteMarkers().stream()
                        .map(marker -> new StoredVersion(
                                location(prefix, marker.key()), marker.versionId(), 0, marker.lastModified(), true)));
    }

    @SuppressWarnings("NullAway") // Null ends the iteration and is never an element.
    private static <P> Stream<P> pages(
            S3Location prefix, Supplier<P> first, Predicate<P> hasMore, Function<P, P> next) {
        return Stream.iterate(
                prefix.call(first),
                Objects::nonNull,
                page -> hasMore.test(page) ? prefix.call(() -> next.apply(page)) : null);
    }

    static String marker(S3Location prefix, @Nullable String marker) {
        if (marker == null || marker.isEmpty()) {
            throw StorageFailures.failed(
                    prefix.toString(), "the store cut a listing short and gave no way to go on", null);
        }
        return marker;
    }

    private static boolean isSet(@Nullable String token) {
        return token != null && !token.isEmpty();
    }

    private static String location(S3Location prefix, String key) {
        return prefix.withKey(key).toString();
    }
}
