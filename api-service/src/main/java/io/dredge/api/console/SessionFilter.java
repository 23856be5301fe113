package io.dredge.api.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.springframework.http.HttpHeaders.AUTHORIZATION;

import io.dredge.service.security.TokenAuthenticator;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Optional;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/** Presents a session as its bearer token, so that pages pass the same guard as the API. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 5)
class SessionFilter extends OncePerRequestFilter {
    private static final String FORM_KEY = "formKey";

    private final SessionCookies sessions;
    private final TokenAuthenticator tokens;

    SessionFilter(SessionCookies sessions, TokenAuthenticator tokens) {
        this.sessions = sessions;
        this.tokens = tokens;
    }

    @Override
    protected boolean shouldNotFilter(HttpServletRequest request) {
        String path = request.getServletPath();
        return !(path.equals("/") || (path + "/").startsWith(ConsoleConfiguration.ROOT + "/"))
                || path.startsWith(ConsoleConfiguration.ASSETS);
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        response.setHeader("Content-Security-Policy", "default-src 'self'; form-action 'self'; frame-ancestors 'none'");
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
        String path = request.getServletPath();
        if (path.equals(ConsoleConfiguration.SIGN_IN)) {
            chain.doFilter(request, response);
            return;
        }
        // A proxy that signs users in sends the header itself.
        Optional<String> authorization = Optional.ofNullable(request.getHeader(AUTHORIZATION))
                .or(() -> sessions.tokenOf(request)
                        .filter(token -> tokens.identify(token).isPresent())
                        .map(token -> "Bearer " + token));
        if (path.equals("/") || authorization.isEmpty()) {
            response.setStatus(HttpServletResponse.SC_SEE_OTHER);
            response.setHeader(
                    HttpHeaders.LOCATION, path.equals("/") ? ConsoleConfiguration.ROOT : ConsoleConfiguration.SIGN_IN);
            return;
        }
        String key = sessions.formKey(authorization.get());
        if (request.getMethod().equals("POST")
                && !MessageDigest.isEqual(
                        key.getBytes(UTF_8),
                        String.valueOf(request.getParameter(FORM_KEY)).getBytes(UTF_8))) {
            response.setStatus(HttpServletResponse.SC_FORBIDDEN);
            response.setContentType("text/plain");
            response.getWriter().println("The form is not from this session. Load its page again.");
            return;
        }
        request.setAttribute(FORM_KEY, key);
        chain.doFilter(
                new HttpServletRequestWrapper(request) {
                    @Override
                    public String getHeader(String name) {
                        return name.equalsIgnoreCase(AUTHORIZATION) ? authorization.get() : super.getHeader(name);
                    }
                },
                response);
    }
}
