package io.dredge.rewrite.encoding;

/** Bytes that break the format. Whoever knows which file they came from reports it. The message holds no value. */
public final class MalformedDataException extends RuntimeException {
    public MalformedDataException(String message) {
        super(message);
    }

    public MalformedDataException(String message, Throwable cause) {
        super(message, cause);
    }

    public static void checkFormat(boolean condition, String message) {
        if (!condition) {
            throw new MalformedDataException(message);
        }
    }
}
