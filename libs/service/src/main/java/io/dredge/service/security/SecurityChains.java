package io.dredge.service.security;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.service.errors.ProblemDetailsHandler;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.security.authorization.AuthenticatedAuthorizationManager;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.web.AuthenticationEntryPoint;
import org.springframework.security.web.DefaultSecurityFilterChain;
import org.springframework.security.web.FilterChainProxy;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.ExceptionTranslationFilter;
import org.springframework.security.web.access.intercept.AuthorizationFilter;
import org.springframework.security.web.authentication.AuthenticationFilter;
import org.springframework.security.web.firewall.DefaultHttpFirewall;
import org.springframework.security.web.firewall.FirewalledRequest;
import org.springframework.security.web.savedrequest.NullRequestCache;
import org.springframework.security.web.util.matcher.AnyRequestMatcher;
import org.springframework.security.web.util.matcher.RequestMatcher;

/**
 * Spring Security's filter chains. A request takes the first that matches, and the last asks for a bearer token.
 *
 * <p>The chains list their filters and do not use {@code HttpSecurity}. Its defaults are for servlet sessions, which no
 * service keeps, and every commit would pass through them.
 */
@Configuration(proxyBeanMethods = false)
public class SecurityChains {
    private final List<RouteRule> rules;
    private final ProblemDetailsHandler problems;
    private final RequestLimits limits;
    private final AuthenticationFilter bearer;

    SecurityChains(
            TokenAuthenticator tokens,
            ProblemDetailsHandler problems,
            ObjectProvider<RouteRule> declared,
            @Value("${dredge.requests-per-second:5000}") long requestsPerSecond) {
        this.problems = problems;
        rules = Stream.concat(
                        declared.stream(),
                        Stream.of(RouteRule.open("/actuator/health"), RouteRule.open("/actuator/prometheus")))
                .toList();
        limits = new RequestLimits(rules, requestsPerSecond, problems);
        bearer = new AuthenticationFilter(tokens, TokenAuthenticator::bearerToken);
        bearer.setSuccessHandler((request, response, authentication) -> {});
        bearer.setFailureHandler(this::challenge);
    }

    @Bean
    static FilterRegistrationBean<FilterChainProxy> securityFilters(List<SecurityFilterChain> chains) {
        FilterChainProxy proxy = new FilterChainProxy(chains);
        proxy.setFirewall(new AnyPathFirewall());
        FilterRegistrationBean<FilterChainProxy> registration = new FilterRegistrationBean<>(proxy);
        registration.setOrder(Ordered.HIGHEST_PRECEDENCE + 10);
        return registration;
    }

    @Bean
    @Order(Ordered.LOWEST_PRECEDENCE - 1)
    SecurityFilterChain openRoutes() {
        return open(AnyRequestMatcher.INSTANCE, List.of());
    }

    @Bean
    @Order(Ordered.LOWEST_PRECEDENCE)
    SecurityFilterChain allOtherRoutes() {
        return authenticated(AnyRequestMatcher.INSTANCE, List.of(), this::challenge, List.of());
    }

    /** A chain for those of the requests that a {@link RouteRule} opens. It ignores any token. */
    public SecurityFilterChain open(RequestMatcher requests, List<Filter> first) {
        List<Filter> filters = new ArrayList<>(first);
        filters.add(limits);
        return new DefaultSecurityFilterChain(
                request -> requests.matches(request)
                        && !RouteRule.of(request, rules).needsToken(),
                filters);
    }

    /**
     * A chain that needs a caller, from a bearer token or from one of the {@code first} filters.
     *
     * @param anonymous answers a request that has neither
     * @param afterwards sees only requests that have a caller
     */
    public SecurityFilterChain authenticated(
            RequestMatcher requests, List<Filter> first, AuthenticationEntryPoint anonymous, List<Filter> afterwards) {
        List<Filter> filters = new ArrayList<>(first);
        filters.add(bearer);
        filters.add(new ExceptionTranslationFilter(anonymous, new NullRequestCache()));
        filters.add(new AuthorizationFilter(AuthenticatedAuthorizationManager.authenticated()));
        filters.addAll(afterwards);
        filters.add(limits);
        return new DefaultSecurityFilterChain(requests, filters);
    }

    /** Answers 401, unless the failure has a cause: then the token could not be checked, as when PostgreSQL is down. */
    public void challenge(HttpServletRequest request, HttpServletResponse response, AuthenticationException failure)
            throws IOException {
        Throwable cause = Objects.requireNonNullElseGet(
                failure.getCause(),
                () -> new DredgeException(
                        ErrorCode.UNAUTHENTICATED, "Send a valid token as 'Authorization: Bearer <token>'"));
        problems.write(response, FailureClassifier.classify(cause));
    }

    /**
     * Spring's firewalls refuse or rewrite paths with {@code %2F}, {@code %25}, {@code %1F} or a semicolon, which the
     * names of tables and namespaces can hold. {@link RouteRule#of} keeps such a path from opening a route.
     */
    private static final class AnyPathFirewall extends DefaultHttpFirewall {
        @Override
        public FirewalledRequest getFirewalledRequest(HttpServletRequest request) {
            return new FirewalledRequest(request) {
                @Override
                public void reset() {}
            };
        }
    }
}
