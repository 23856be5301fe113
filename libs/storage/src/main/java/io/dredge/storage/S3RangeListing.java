package io.dredge.storage;

import io.dredge.core.cleanup.ParallelCalls;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * Lists a folder's objects. Each page waits for the one before it, so a listing of more than one page is divided into
 * ranges of keys, which are listed side by side. A bucket that has shown another order than S3's is listed page after
 * page. If it shows that only after a listing was divided, that listing fails, since it may have passed over keys.
 */
final class S3RangeListing {
    private static final int PAGES_AT_ONCE = 16;

    /** A new range may be empty, and the store would then fill a whole page with the next range's keys. */
    private static final int KEYS_IN_A_PROBE = 2;

    /**
     * @param token the store's own way to go on, if the range has been asked for before
     * @param earlier for a range that has yet to show a key, a stored key that lies before it
     */
    private record Request(
            KeyRange range,
            @Nullable String token,
            @Nullable String earlier) {}

    private record Page(Request request, ListObjectsV2Response response) {}

    private final Function<ListObjectsV2Request, ListObjectsV2Response> store;
    private final S3Location folder;
    private final Deque<Request> waiting = new ArrayDeque<>();
    private final Set<String> unsortedBuckets;
    private boolean sorted;
    private boolean divided;

    private S3RangeListing(
            Function<ListObjectsV2Request, ListObjectsV2Response> store,
            Set<String> unsortedBuckets,
            S3Location folder) {
        this.store = store;
        this.unsortedBuckets = unsortedBuckets;
        this.folder = folder;
        // A directory bucket keeps no order, and knows no start-after.
        sorted = !folder.bucket().matches(".*--xa?-s3") && !unsortedBuckets.contains(folder.bucket());
    }

    /**
     * The objects whose paths below the folder sort after {@code name}. Only the first page is read at once.
     *
     * @param unsortedBuckets shared by all listings of the store, which add to it
     */
    @SuppressWarnings("NullAway") // Null ends the iteration and is never an element.
    static Stream<S3Object> after(
            Function<ListObjectsV2Request, ListObjectsV2Response> store,
            Set<String> unsortedBuckets,
            S3Location folder,
            String name) {
        S3RangeListing listing = new S3RangeListing(store, unsortedBuckets, folder);
        listing.waiting.add(new Request(new KeyRange(name, null), null, null));
        return Stream.iterate(
                        listing.nextPages(),
                        Objects::nonNull,
                        last -> listing.waiting.isEmpty() ? null : listing.nextPages())
                .flatMap(List::stream);
    }

    private List<S3Object> nextPages() {
        List<Request> requests = new ArrayList<>();
        while (!waiting.isEmpty() && requests.size() < PAGES_AT_ONCE) {
            requests.add(waiting.remove());
        }
        List<Page> pages = requests.size() == 1
                ? List.of(fetch(requests.get(0)))
                : ParallelCalls.mapRequests(requests, this::fetch);
        List<S3Object> objects = new ArrayList<>();
        boolean mayDivide = waiting.size() + pages.size() <= PAGES_AT_ONCE / 2;
        pages.forEach(page -> take(page, mayDivide, objects));
        return objects;
    }

    private Page fetch(Request request) {
        KeyRange range = request.range();
        // XML cannot carry every character that a key may hold.
        ListObjectsV2Request.Builder list = ListObjectsV2Request.builder()
                .bucket(folder.bucket())
                .prefix(folder.key() + range.prefix())
                .encodingType(EncodingType.URL)
                .continuationToken(request.token())
                .maxKeys(request.earlier() == null ? null : KEYS_IN_A_PROBE);
        if (sorted && request.token() == null && !range.after().isEmpty()) {
            list.startAfter(folder.key() + range.after());
        }
        return new Page(request, folder.call(() -> store.apply(list.build())));
    }

    private void take(Page page, boolean mayDivide, List<S3Object> objects) {
        KeyRange range = page.request().range();
        List<String> names = new ArrayList<>();
        for (S3Object object : page.response().contents()) {
            String name = nameOf(object);
            names.add(name);
            // The folder's own marker has the empty name.
            if (range.contains(name) || (name.isEmpty() && range.after().isEmpty())) {
                objects.add(object);
            }
        }
        if (sorted && !areSorted(range.after(), names)) {
            sorted = false;
            unsortedBuckets.add(folder.bucket());
            if (divided) {
                throw StorageFailures.failed(
                        folder.toString(),
                        "the store listed its keys out of order. The next attempt lists them page after page",
                        null);
            }
        }
        String last = names.isEmpty() ? "" : names.get(names.size() - 1);
        if (!S3Listings.hasMore(page.response()) || range.endsBefore(last)) {
            return;
        }
        String token = S3Listings.marker(folder, page.response().nextContinuationToken());
        if (!sorted || names.size() < KEYS_IN_A_PROBE || !range.contains(last) || !KeyRange.canBound(last)) {
            waiting.add(new Request(range, token, null));
            return;
        }
        divided = true;
        KeyRange rest = new KeyRange(last, range.end());
        String earlier = page.request().earlier();
        List<KeyRange> parts =
                mayDivide ? rest.split(earlier == null ? names.get(0) : earlier, earlier == null) : List.of(rest);
        waiting.add(new Request(parts.get(0), null, null));
        parts.stream().skip(1).forEach(part -> waiting.add(new Request(part, null, last)));
    }

    private String nameOf(S3Object object) {
        if (!object.key().startsWith(folder.key())) {
            throw StorageFailures.failed(folder.toString(), "the store listed a key from outside the folder", null);
        }
        return object.key().substring(folder.key().length());
    }

    /** Some stores list {@code a/} before {@code a-b/}, and the page between the two may end anywhere. */
    private static boolean areSorted(String start, List<String> names) {
        for (int at = 0; at < names.size(); at++) {
            String before = at == 0 ? start : names.get(at - 1);
            String name = names.get(at);
            if (before.compareTo(name) > 0 && (KeyRange.canBound(before) || KeyRange.canBound(name))) {
                return false;
            }
        }
        return true;
    }
}
