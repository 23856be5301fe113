package io.dredge.service.security;

import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.security.oauth2.core.DelegatingOAuth2TokenValidator;
import org.springframework.security.oauth2.jwt.BadJwtException;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtAudienceValidator;
import org.springframework.security.oauth2.jwt.JwtClaimNames;
import org.springframework.security.oauth2.jwt.JwtClaimValidator;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtDecoderInitializationException;
import org.springframework.security.oauth2.jwt.JwtException;
import org.springframework.security.oauth2.jwt.JwtIssuerValidator;
import org.springframework.security.oauth2.jwt.JwtTimestampValidator;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.oauth2.jwt.SupplierJwtDecoder;
import org.springframework.stereotype.Component;

/** Checks the tokens of an OpenID Connect provider, if one is configured. It is first asked at the first token. */
@Component
class OidcTokenVerifier {
    @ConfigurationProperties("dredge.oidc")
    record Settings(
            @Nullable String issuer,
            @Nullable String audience,
            @DefaultValue("groups") String groupsClaim) {
        Settings {
            if ((issuer == null) != (audience == null)) {
                throw new DredgeException(
                        ErrorCode.INVALID_CONFIGURATION, "Set both dredge.oidc.issuer and dredge.oidc.audience");
            }
        }
    }

    private final @Nullable JwtDecoder decoder;
    private final String groupsClaim;

    OidcTokenVerifier(Settings settings) {
        String issuer = settings.issuer();
        String audience = settings.audience();
        decoder = issuer == null || audience == null ? null : new SupplierJwtDecoder(() -> decoder(issuer, audience));
        groupsClaim = settings.groupsClaim();
    }

    /** The user, then their groups, if the token is valid. */
    Optional<List<String>> subjectsOf(String token) {
        if (decoder == null || token.split("\\.").length != 3) {
            return Optional.empty();
        }
        try {
            Jwt jwt = decoder.decode(token);
            List<String> subjects = new ArrayList<>(List.of("user:" + jwt.getSubject()));
            Objects.requireNonNullElse(jwt.getClaimAsStringList(groupsClaim), List.<String>of())
                    .forEach(group -> subjects.add("group:" + group));
            return Optional.of(subjects);
        } catch (BadJwtException invalid) {
            return Optional.empty();
        } catch (JwtException | JwtDecoderInitializationException e) {
            throw new DredgeException(ErrorCode.UNAVAILABLE, "The keys of the OIDC provider cannot be read", e);
        }
    }

    private static JwtDecoder decoder(String issuer, String audience) {
        NimbusJwtDecoder decoder = NimbusJwtDecoder.withIssuerLocation(issuer)
                .jwtProcessorCustomizer(processor -> processor.setJWSTypeVerifier(
                        new DefaultJOSEObjectTypeVerifier<>(JOSEObjectType.JWT, new JOSEObjectType("at+jwt"), null)))
                .build();
        decoder.setJwtValidator(new DelegatingOAuth2TokenValidator<>(
                new JwtTimestampValidator(),
                new JwtIssuerValidator(issuer),
                new JwtAudienceValidator(audience),
                new JwtClaimValidator<>(JwtClaimNames.EXP, Objects::nonNull),
                new JwtClaimValidator<>(JwtClaimNames.SUB, Objects::nonNull)));
        return decoder;
    }
}
