package io.dredge.core.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** How an identifier is written: as itself, or as a hexadecimal digest of its normal form. */
public enum IdentityFormat {
    RAW("", 0),
    MD5("MD5", 32),
    SHA1("SHA-1", 40),
    SHA256("SHA-256", 64);

    private final String algorithm;
    private final int digits;

    IdentityFormat(String algorithm, int digits) {
        this.algorithm = algorithm;
        this.digits = digits;
    }

    int digits() {
        return digits;
    }

    public String apply(String value) {
        if (this == RAW) {
            return value;
        }
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance(algorithm).digest(value.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The digest that {@code text} could be, or {@link #RAW}. */
    static IdentityFormat resembledBy(String text) {
        IdentityFormat format = ofLength(text.length());
        return format != RAW && text.chars().allMatch(HexFormat::isHexDigit) ? format : RAW;
    }

    static IdentityFormat ofLength(int length) {
        return switch (length) {
            case 32 -> MD5;
            case 40 -> SHA1;
            case 64 -> SHA256;
            default -> RAW;
        };
    }
}
