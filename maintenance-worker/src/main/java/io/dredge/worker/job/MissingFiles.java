package io.dredge.worker.job;

import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.Table;
import io.dredge.service.errors.FailureClassifier;
import java.util.function.Supplier;

/** A file that is missing is no damage if its table has changed since it was loaded: an expiry may have taken it. */
public final class MissingFiles {
    private MissingFiles() {}

    /**
     * Whether a read failed for that reason.
     *
     * @param state the table's state before the read
     */
    public static boolean areDueToChange(RuntimeException failure, String state, Supplier<Table> reload) {
        return FailureClassifier.classify(failure).code() == ErrorCode.FILE_NOT_FOUND
                && !state.equals(reload.get().health().state());
    }
}
