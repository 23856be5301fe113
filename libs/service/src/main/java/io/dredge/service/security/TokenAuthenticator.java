package io.dredge.service.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dredge.core.access.Caller;
import io.dredge.service.DredgeProperties;
import io.dredge.store.Secrets;
import io.dredge.store.access.AccessStore;
import jakarta.servlet.http.HttpServletRequest;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.AuthenticationServiceException;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.authentication.preauth.PreAuthenticatedAuthenticationToken;
import org.springframework.stereotype.Component;

/**
 * Tells who a bearer token belongs to: an admin of the configuration, another service, an API token or an OIDC user.
 */
@Component
public class TokenAuthenticator implements AuthenticationManager {
    /** Another of Dredge's services. */
    public static final Caller SERVICE = Caller.admin("dredge");

    /** How long a revoked token or a withdrawn grant can still work on another process. */
    private static final Duration REMEMBERED = Duration.ofSeconds(2);

    private static final String BEARER = "Bearer ";

    private record Fixed(byte[] token, Caller caller) {}

    private final List<Fixed> fixed;
    private final AccessStore store;
    private final OidcTokenVerifier oidc;
    private final Cache<String, Caller> known = Caffeine.newBuilder()
            .expireAfterWrite(REMEMBERED)
            .maximumSize(10_000)
            .build();

    TokenAuthenticator(DredgeProperties properties, Secrets secrets, AccessStore store, OidcTokenVerifier oidc) {
        this.store = store;
        this.oidc = oidc;
        fixed = Stream.concat(
                        properties.tokens().stream()
                                .map(token -> new Fixed(token.getBytes(UTF_8), Caller.admin("admin"))),
                        Stream.of(new Fixed(secrets.serviceToken().getBytes(UTF_8), SERVICE)))
                .toList();
    }

    /** The request's bearer token, not yet checked. It can be any text, as {@code dredge.tokens} can. */
    static @Nullable Authentication bearerToken(HttpServletRequest request) {
        String header = request.getHeader(HttpHeaders.AUTHORIZATION);
        return header != null && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                ? new PreAuthenticatedAuthenticationToken(
                        "", header.substring(BEARER.length()).strip())
                : null;
    }

    @Override
    public Authentication authenticate(Authentication presented) {
        Optional<Authentication> valid;
        try {
            valid = authenticate(String.valueOf(presented.getCredentials()));
        } catch (RuntimeException e) {
            throw new AuthenticationServiceException("The token could not be checked", e);
        }
        return valid.orElseThrow(() -> new BadCredentialsException("The token is not valid"));
    }

    /** Its principal is the {@link Caller}, and its credentials are the token. */
    public Optional<Authentication> authenticate(String token) {
        return identify(token).map(caller -> new PreAuthenticatedAuthenticationToken(caller, token, List.of()));
    }

    /** Makes a change of tokens or grants hold in this process at once. */
    public void invalidateCache() {
        known.invalidateAll();
    }

    private Optional<Caller> identify(String token) {
        byte[] presented = token.getBytes(UTF_8);
        for (Fixed candidate : fixed) {
            if (MessageDigest.isEqual(presented, candidate.token())) {
                return Optional.of(candidate.caller());
            }
        }
        return Optional.ofNullable(known.get(
                HexFormat.of().formatHex(AccessStore.hash(token)),
                hash -> lookUp(token).orElse(null)));
    }

    private Optional<Caller> lookUp(String token) {
        Optional<List<String>> subjects =
                token.startsWith(AccessStore.PREFIX) ? store.subjectOf(token).map(List::of) : oidc.subjectsOf(token);
        return subjects.map(names -> new Caller(names.get(0), store.grantsOf(names)));
    }
}
