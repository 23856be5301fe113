package io.dredge.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.error.DredgeException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

class S3RangeListingTest {
    private static final S3Location FOLDER = S3Location.folder("s3://lake/t");
    private static final Comparator<String> UTF_8_ORDER =
            Comparator.comparing(key -> key.getBytes(UTF_8), Arrays::compareUnsigned);
    private static final Comparator<String> DIRECTORY_ORDER =
            Comparator.comparing(key -> key.replace('/', '\0'), UTF_8_ORDER);
    private static final List<String> PIECES = List.of(
            "-", ".", "0", "1", "5", "9", "a", "f", "z", "/", "~", " ", "\u007f", "é", "日", "\uFB01", "\uD83D\uDE00");

    private final Set<String> unsorted = new HashSet<>();

    /** Answers as S3 does, from keys in memory. */
    private static final class Bucket implements Function<ListObjectsV2Request, ListObjectsV2Response> {
        final NavigableSet<String> keys;
        final Queue<ListObjectsV2Request> requests = new ConcurrentLinkedQueue<>();
        final AtomicInteger keysSent = new AtomicInteger();
        final int pageSize;
        boolean knowsStartAfter = true;

        Bucket(Collection<String> names, int pageSize) {
            this(names, pageSize, UTF_8_ORDER);
        }

        Bucket(Collection<String> names, int pageSize, Comparator<String> order) {
            keys = new TreeSet<>(order);
            names.forEach(name -> keys.add("t/" + name));
            keys.addAll(List.of("s/before", "t.json", "t0/after"));
            this.pageSize = pageSize;
        }

        @Override
        public ListObjectsV2Response apply(ListObjectsV2Request request) {
            requests.add(request);
            String after = request.continuationToken() != null
                    ? request.continuationToken()
                    : knowsStartAfter ? request.startAfter() : null;
            int most = request.maxKeys() == null ? pageSize : Math.min(pageSize, request.maxKeys());
            List<String> found = (after == null ? keys.tailSet(request.prefix(), true) : keys.tailSet(after, false))
                    .stream()
                            .takeWhile(key -> key.startsWith(request.prefix()))
                            .limit(most + 1L)
                            .toList();
            keysSent.addAndGet(Math.min(most, found.size()));
            return found.size() > most ? page(found.subList(0, most), found.get(most - 1)) : page(found, null);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"S3", "no start-after", "directory order"})
    void everyKeyIsListedOnceWhateverTheNames(String store) {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            List<String> names = Stream.generate(() -> String.join(
                            "",
                            random.ints(random.nextInt(6), 0, PIECES.size())
                                    .mapToObj(PIECES::get)
                                    .toList()))
                    .limit(random.nextInt(300))
                    .distinct()
                    .toList();
            Bucket bucket = new Bucket(
                    names, 1 + random.nextInt(12), store.equals("directory order") ? DIRECTORY_ORDER : UTF_8_ORDER);
            bucket.knowsStartAfter = !store.equals("no start-after");
            unsorted.clear();
            String after = seed % 3 == 0 ? "5" : "";

            assertThat((store.equals("S3") ? list(bucket, after) : listWithOneRetry(bucket, after))
                            .stream().sorted())
                    .as("seed %d", seed)
                    .containsExactlyElementsOf(names.stream()
                            .filter(name -> after.isEmpty() || name.compareTo(after) > 0)
                            .sorted()
                            .toList());
        }
    }

    @Test
    void aFolderThatAStoreListsLateIsNotPassedOver() {
        List<String> names = List.of("region=US/1", "region=US/2", "region=US-CA/1");

        assertThat(listWithOneRetry(new Bucket(names, 2, DIRECTORY_ORDER), "")).isEqualTo(names);
    }

    @Test
    void noRequestForHiddenFilesNamesAFolderOfDots() {
        Bucket bucket = new Bucket(
                IntStream.range(100, 1_000)
                        .mapToObj(id -> "day=1/." + id + ".log")
                        .toList(),
                150);

        assertThat(list(bucket, "")).hasSize(900);
        assertThat(bucket.requests).map(ListObjectsV2Request::prefix).noneMatch(prefix -> prefix.endsWith("/."));
    }

    @ParameterizedTest
    @ValueSource(strings = {"partitions", "dates", "random", "log"})
    void aLongListingIsDividedAndReadsFewKeysTwice(String layout) {
        IntFunction<UUID> id =
                file -> UUID.nameUUIDFromBytes(Integer.toString(file).getBytes(UTF_8));
        IntFunction<String> name = switch (layout) {
            case "partitions" -> file -> "data/day=" + file / 110 + "/00000-" + id.apply(file);
            case "dates" -> file -> "data/day=" + LocalDate.ofEpochDay(20_000 + file / 30) + "/" + id.apply(file);
            case "random" -> file -> "part-" + id.apply(file);
            default ->
                file -> "_delta_log/" + "0".repeat(15)
                        + Integer.toString(100_000 + file).substring(1);
        };
        Bucket bucket = new Bucket(IntStream.range(0, 20_000).mapToObj(name).toList(), 100);
        AtomicInteger listed = new AtomicInteger();
        // Requests that were sent before the same key was handed on did not wait for each other.
        long rounds = S3RangeListing.after(bucket, unsorted, FOLDER, "")
                .peek(object -> listed.incrementAndGet())
                .map(object -> bucket.requests.size())
                .distinct()
                .count();

        assertThat(listed).hasValue(20_000);
        assertThat(rounds).as("of 200 pages").isLessThan(layout.equals("dates") ? 75 : 35);
        assertThat(bucket.keysSent.get()).isLessThan(25_000);
    }

    @Test
    void aCallerThatStopsEarlyCostsOneRequest() {
        Bucket bucket =
                new Bucket(IntStream.range(0, 100).mapToObj(Integer::toString).toList(), 10);

        assertThat(S3RangeListing.after(bucket, unsorted, FOLDER, "").findAny()).isPresent();
        assertThat(bucket.requests).hasSize(1);
    }

    @Test
    void aStoreThatKeepsNoOrderIsListedPageAfterPage() {
        List<String> keys = new ArrayList<>(
                IntStream.range(0, 100).mapToObj(at -> "t/" + at).toList());
        Collections.shuffle(keys, new Random(1));

        List<String> listed = list(
                request -> {
                    int from = request.continuationToken() == null ? 0 : Integer.parseInt(request.continuationToken());
                    return page(keys.subList(from, from + 20), from == 80 ? null : Integer.toString(from + 20));
                },
                "");

        assertThat(listed).map(name -> "t/" + name).isEqualTo(keys);
    }

    @Test
    void aStoreThatLosesItsOrderAfterTheFirstPageFailsTheListing() {
        assertThatThrownBy(() -> list(
                        request -> request.startAfter() == null
                                ? page(List.of("t/1", "t/2"), "more")
                                : page(List.of("t/4", "t/3"), null),
                        ""))
                .hasMessageContaining("out of order");
    }

    private List<String> listWithOneRetry(Bucket bucket, String after) {
        try {
            return list(bucket, after);
        } catch (DredgeException e) {
            assertThat(e.code().isTransient()).isTrue();
            return list(bucket, after);
        }
    }

    private List<String> list(Function<ListObjectsV2Request, ListObjectsV2Response> store, String after) {
        return S3RangeListing.after(store, unsorted, FOLDER, after)
                .map(object -> object.key().substring("t/".length()))
                .toList();
    }

    private static ListObjectsV2Response page(List<String> keys, String token) {
        return ListObjectsV2Response.builder()
                .contents(keys.stream()
                        .map(key -> S3Object.builder().key(key).build())
                        .toList())
                .isTruncated(token != null)
                .nextContinuationToken(token)
                .build();
    }
}
