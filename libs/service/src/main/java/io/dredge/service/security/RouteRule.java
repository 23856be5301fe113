package io.dredge.service.security;

import io.dredge.core.units.DataSize;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;

/**
 * A bean that sets, for one path and those below it, whether a token is needed and how large a body may be. The
 * longest matching path wins.
 */
public record RouteRule(String path, boolean needsToken, DataSize largestBody) {
    private static final RouteRule DEFAULT = new RouteRule("", true, DataSize.megabytes(16));

    public static RouteRule open(String path) {
        return new RouteRule(path, false, new DataSize(64 << 10));
    }

    public static RouteRule largeBodies(String path, DataSize largestBody) {
        return new RouteRule(path, true, largestBody);
    }

    /** Routes are matched on the path as sent and the container resolves dot segments, so a rule must cover both. */
    static RouteRule of(HttpServletRequest request, List<RouteRule> rules) {
        String sent = request.getRequestURI().substring(request.getContextPath().length());
        RouteRule longest = DEFAULT;
        for (RouteRule rule : rules) {
            if (rule.path.length() > longest.path.length()
                    && rule.covers(sent)
                    && rule.covers(request.getServletPath())) {
                longest = rule;
            }
        }
        return longest;
    }

    private boolean covers(String requested) {
        return requested.startsWith(path)
                && (requested.length() == path.length() || requested.charAt(path.length()) == '/');
    }
}
