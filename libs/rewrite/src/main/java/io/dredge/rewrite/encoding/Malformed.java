package io.dredge.rewrite.encoding;

/** Bytes that break the format. Whoever knows which file they came from reports it. The message holds no value. */
public final class Malformed extends RuntimeException {
    public Malformed(String message) {
        super(message);
    }

    public Malformed(String message, Throwable cause) {
        super(message, cause);
    }

    public static void unless(boolean condition, String message) {
        if (!condition) {
            throw new Malformed(message);
        }
    }
}
