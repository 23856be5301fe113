package io.dredge.service.security;

import io.dredge.core.access.Caller;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.service.errors.ProblemDetailsHandler;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;
import tools.jackson.databind.json.JsonMapper;

/** Refuses a request with no valid token, past its rate or with too large a body, before any route sees it. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 10)
public class RequestGuard extends OncePerRequestFilter {
    /** The request attribute that holds the {@link Caller}. */
    public static final String CALLER = "caller";

    private static final String BEARER = "Bearer ";

    private final TokenAuthenticator tokens;
    private final RateLimits rates;
    private final JsonMapper json;
    private final List<RouteRule> rules;

    RequestGuard(TokenAuthenticator tokens, RateLimits rates, JsonMapper json, ObjectProvider<RouteRule> declared) {
        this.tokens = tokens;
        this.rates = rates;
        this.json = json;
        rules = Stream.concat(
                        declared.stream(),
                        Stream.of(RouteRule.open("/actuator/health"), RouteRule.open("/actuator/prometheus")))
                .sorted(Comparator.comparingInt(rule -> -rule.path().length()))
                .toList();
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        RouteRule rule = ruleFor(request);
        try {
            if (rule.needsToken()) {
                Caller caller = identify(request);
                rates.admit(caller);
                request.setAttribute(CALLER, caller);
            }
            if (request.getContentLengthLong() > rule.largestBody().bytes()) {
                throw BoundedRequest.tooLarge(rule.largestBody());
            }
        } catch (RuntimeException e) {
            refuse(response, FailureClassifier.classify(e));
            return;
        }
        chain.doFilter(new BoundedRequest(request, rule.largestBody()), response);
    }

    /** Routes are matched on the path as sent and the container resolves dot segments, so a rule must cover both. */
    private RouteRule ruleFor(HttpServletRequest request) {
        String sent = request.getRequestURI().substring(request.getContextPath().length());
        return rules.stream()
                .filter(rule -> rule.covers(sent) && rule.covers(request.getServletPath()))
                .findFirst()
                .orElse(RouteRule.DEFAULT);
    }

    private Caller identify(HttpServletRequest request) {
        return Optional.ofNullable(request.getHeader(HttpHeaders.AUTHORIZATION))
                .filter(header -> header.regionMatches(true, 0, BEARER, 0, BEARER.length()))
                .flatMap(header ->
                        tokens.identify(header.substring(BEARER.length()).strip()))
                .orElseThrow(() -> new DredgeException(
                        ErrorCode.UNAUTHENTICATED, "Send a valid token as 'Authorization: Bearer <token>'"));
    }

    private void refuse(HttpServletResponse response, DredgeException cause) throws IOException {
        if (cause.code() == ErrorCode.UNAUTHENTICATED) {
            response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
        } else if (cause.code().isTransient()) {
            response.setHeader(HttpHeaders.RETRY_AFTER, "1");
        }
        response.setStatus(cause.code().status());
        response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        json.writeValue(response.getOutputStream(), ProblemDetailsHandler.of(cause.code(), cause.getMessage()));
    }
}
