package io.dredge.core.refs;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A tag or a branch. Where a retention is null, the table's holds.
 *
 * @param keepFor expiry removes the ref once its version is this old
 * @param olderThan expiry removes a branch's versions once they are this old
 * @param retainLast but keeps this many
 */
public record Ref(
        String name,
        Type type,
        String version,
        @Nullable Duration keepFor,
        @Nullable Duration olderThan,
        @Nullable Integer retainLast) {
    public enum Type {
        TAG,
        BRANCH
    }

    public Ref {
        if (type == Type.TAG && (olderThan != null || retainLast != null)) {
            throw new DredgeException(
                    ErrorCode.INVALID_REQUEST,
                    "'olderThan' and 'retainLast' are for branches: a tag keeps one version");
        }
    }

    public static Ref branch(String name, String version) {
        return new Ref(name, Type.BRANCH, version, null, null, null);
    }

    public static Ref tag(String name, String version) {
        return new Ref(name, Type.TAG, version, null, null, null);
    }
}
