package io.dredge.service.security;

import io.dredge.core.units.DataSize;

/**
 * A bean that sets, for one path and those below it, whether a token is needed and how large a body may be. The
 * longest matching path wins.
 */
public record RouteRule(String path, boolean needsToken, DataSize largestBody) {
    static final RouteRule DEFAULT = new RouteRule("", true, DataSize.megabytes(16));

    public static RouteRule open(String path) {
        return new RouteRule(path, false, new DataSize(64 << 10));
    }

    public static RouteRule largeBodies(String path, DataSize largestBody) {
        return new RouteRule(path, true, largestBody);
    }

    boolean covers(String requested) {
        return requested.equals(path) || requested.startsWith(path + "/");
    }
}
