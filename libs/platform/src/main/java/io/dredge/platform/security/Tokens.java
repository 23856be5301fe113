package io.dredge.platform.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.platform.DredgeProperties;
import java.security.MessageDigest;
import java.util.List;
import org.springframework.stereotype.Component;

/** The configured bearer tokens. */
@Component
public class Tokens {
    private final List<byte[]> accepted;

    public Tokens(DredgeProperties properties) {
        accepted = properties.tokens().stream().map(t -> t.getBytes(UTF_8)).toList();
    }

    public boolean accepts(String token) {
        byte[] presented = token.getBytes(UTF_8);
        return accepted.stream().anyMatch(known -> MessageDigest.isEqual(presented, known));
    }
}
