package io.dredge.standalone.cli;

import io.dredge.standalone.client.ApiRoute;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** The options of a command that lists one page. */
final class PagingOptions {
    @Option(names = "--page", paramLabel = "N", description = "The page, counted from 0.")
    @Nullable
    Integer page;

    @Option(names = "--size", paramLabel = "N", description = "How many a page holds.")
    @Nullable
    Integer size;

    JsonNode get(ApiRoute route) {
        return route.with("page", page).with("size", size).get();
    }
}
