package io.dredge.core.error;

import org.jspecify.annotations.Nullable;

/** A failure whose message is meant for the user: it names the cause. */
public class DredgeException extends RuntimeException {
    private final ErrorCode code;

    public DredgeException(ErrorCode code, String message) {
        this(code, message, null);
    }

    public DredgeException(ErrorCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    public ErrorCode code() {
        return code;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
