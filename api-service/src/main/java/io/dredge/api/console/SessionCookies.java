package io.dredge.api.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.error.DredgeException;
import io.dredge.store.Secrets;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import org.springframework.http.ResponseCookie;
import org.springframework.stereotype.Component;
import org.springframework.web.util.WebUtils;

/** A session is the user's token, sealed in a cookie. So any replica serves it, and revoking the token ends it. */
@Component
record SessionCookies(Secrets secrets, Clock clock) {
    private static final String COOKIE = "dredge_session";
    private static final Duration LIFETIME = Duration.ofHours(12);

    record Session(String token, long endsAt) {}

    ResponseCookie open(HttpServletRequest request, String token) {
        byte[] sealed = secrets.sealJson(new Session(token, clock.millis() + LIFETIME.toMillis()));
        return cookie(request, Base64.getUrlEncoder().withoutPadding().encodeToString(sealed), LIFETIME);
    }

    ResponseCookie close(HttpServletRequest request) {
        return cookie(request, "", Duration.ZERO);
    }

    Optional<String> tokenOf(HttpServletRequest request) {
        try {
            return Optional.ofNullable(WebUtils.getCookie(request, COOKIE))
                    .map(cookie -> secrets.openJson(Base64.getUrlDecoder().decode(cookie.getValue()), Session.class))
                    .filter(session -> session.endsAt() > clock.millis())
                    .map(Session::token);
        } catch (DredgeException | IllegalArgumentException notOurs) {
            return Optional.empty();
        }
    }

    /** What every form carries. Another site can make a browser send the cookie, but cannot read this. */
    String formKey(String authorization) {
        return HexFormat.of().formatHex(secrets.keyedHash("console form").doFinal(authorization.getBytes(UTF_8)));
    }

    private static ResponseCookie cookie(HttpServletRequest request, String value, Duration lifetime) {
        return ResponseCookie.from(COOKIE, value)
                .path(ConsoleConfiguration.ROOT)
                .httpOnly(true)
                .sameSite("Lax")
                .secure(request.isSecure() || "https".equals(request.getHeader("X-Forwarded-Proto")))
                .maxAge(lifetime)
                .build();
    }
}
