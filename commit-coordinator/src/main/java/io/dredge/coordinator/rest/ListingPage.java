package io.dredge.coordinator.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.store.catalog.NamespaceStore;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.responses.ListTablesResponse;
import org.jspecify.annotations.Nullable;

/**
 * A page of a listing in name order. The token is the last name sent, so nothing is skipped or repeated when the
 * listing changes. A client that asks for no paging gets everything.
 */
public record ListingPage(String after, long size) {
    private static final String DEFAULT_SIZE = "1000";

    public interface Names {
        List<String> in(Namespace namespace, String after, long limit);
    }

    public static ListingPage of(CatalogRequest call) {
        String size = call.parameter("pageSize").orElse(DEFAULT_SIZE);
        if (!size.matches("[1-9]\\d{0,9}")) {
            throw new IllegalArgumentException("pageSize is a number from 1, not '" + size + "'");
        }
        return call.parameter("pageToken")
                .map(token -> new ListingPage(lastName(token), Long.parseLong(size)))
                .orElse(new ListingPage("", Integer.MAX_VALUE));
    }

    private static String lastName(String token) {
        boolean encoded = token.matches("[\\w-]*") && token.length() % 4 != 1;
        String name = encoded ? new String(Base64.getUrlDecoder().decode(token), UTF_8) : null;
        if (name == null || name.indexOf(0) >= 0) {
            throw new IllegalArgumentException("pageToken is not one that this catalog gave out");
        }
        return name;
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
                ? Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString(found.get((int) size - 1).getBytes(UTF_8))
                : null;
    }

    /** Answers a request for the tables or the views of a namespace. */
    public static CatalogResponse identifiers(CatalogRequest call, NamespaceStore namespaces, Names names) {
        ListingPage page = of(call);
        Namespace namespace = call.namespace();
        namespaces.require(namespace);
        List<String> found = names.in(namespace, page.after(), page.limit());
        return CatalogResponse.of(ListTablesResponse.builder()
                .addAll(page.items(found, name -> TableIdentifier.of(namespace, name)))
                .nextPageToken(page.nextToken(found))
                .build());
    }
}
