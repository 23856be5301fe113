package io.dredge.coordinator.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.responses.ListTablesResponse;
import org.jspecify.annotations.Nullable;

/**
 * A page of a listing in name order. The token is the last name sent, so nothing is skipped or repeated when the
 * listing changes. A client that asks for no paging gets everything.
 */
public record Page(String after, long size) {
    private static final int DEFAULT_SIZE = 1_000;

    public static Page of(Call call) {
        Optional<String> token = call.parameter("pageToken");
        int size = call.parameter("pageSize").map(Integer::parseInt).orElse(DEFAULT_SIZE);
        if (size < 1) {
            throw new IllegalArgumentException("pageSize must be at least 1, not " + size);
        }
        return token.map(text -> new Page(new String(Base64.getUrlDecoder().decode(text), UTF_8), size))
                .orElse(new Page("", Integer.MAX_VALUE));
    }

    /** One more than the size, which shows whether another page follows. */
    public long limit() {
        return size + 1;
    }

    public <T> List<T> items(List<String> found, Function<String, T> item) {
        return found.stream().limit(size).map(item).toList();
    }

    public @Nullable String nextToken(List<String> found) {
        return found.size() > size
                ? Base64.getUrlEncoder().withoutPadding().encodeToString(found.get((int) size - 1).getBytes(UTF_8))
                : null;
    }

    public Reply identifiers(Namespace namespace, List<String> found) {
        return Reply.of(ListTablesResponse.builder()
                .addAll(items(found, name -> TableIdentifier.of(namespace, name)))
                .nextPageToken(nextToken(found))
                .build());
    }
}
