package io.dredge.service.security;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.dredge.core.access.Caller;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.units.DataSize;
import io.dredge.service.errors.ProblemDetailsHandler;
import io.github.bucket4j.Bucket;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * The last filter of every chain. It refuses a caller past their rate in this process and a body that is too large,
 * and hands the caller to the route.
 */
final class RequestLimits extends OncePerRequestFilter {
    private static final int BURST_SECONDS = 5;

    private final List<RouteRule> rules;
    private final long perSecond;
    private final ProblemDetailsHandler problems;
    private final LoadingCache<String, Bucket> buckets;

    RequestLimits(List<RouteRule> rules, long perSecond, ProblemDetailsHandler problems) {
        this.problems = problems;
        this.rules = rules;
        this.perSecond = perSecond;
        buckets = Caffeine.newBuilder()
                .expireAfterAccess(Duration.ofMinutes(1))
                .build(caller -> Bucket.builder()
                        .addLimit(limit -> limit.capacity(BURST_SECONDS * perSecond)
                                .refillGreedy(perSecond, Duration.ofSeconds(1)))
                        .build());
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        Authentication authentication = SecurityContextHolder.getContext().getAuthentication();
        if (authentication != null && authentication.getPrincipal() instanceof Caller caller) {
            if (!caller.equals(TokenAuthenticator.SERVICE)
                    && !buckets.get(caller.name()).tryConsume(1)) {
                String detail = caller.name() + " is past the limit of " + perSecond + " requests a second";
                problems.write(response, new DredgeException(ErrorCode.TOO_MANY_REQUESTS, detail));
                return;
            }
            request.setAttribute(RouteAccess.CALLER, caller);
        }
        DataSize largestBody = RouteRule.of(request, rules).largestBody();
        if (request.getContentLengthLong() > largestBody.bytes()) {
            problems.write(response, BoundedRequest.tooLarge(largestBody));
        } else {
            chain.doFilter(new BoundedRequest(request, largestBody), response);
        }
    }
}
