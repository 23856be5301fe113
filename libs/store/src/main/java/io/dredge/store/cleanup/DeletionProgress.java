package io.dredge.store.cleanup;

import io.dredge.core.cleanup.FileKind;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * What has become of one owner's lists for one table, over all attempts.
 *
 * @param removed how many files are gone
 * @param reachable how many were struck off because a table needs them
 * @param waiting how many are still listed: their time has not come, or storage refused
 * @param nextDue the earliest time of those
 * @param failure names a file that storage has just refused to remove, and the cause. Never log it
 */
public record DeletionProgress(
        Map<FileKind, Long> removed,
        long removedBytes,
        long reachable,
        long waiting,
        Optional<Instant> nextDue,
        Optional<String> failure) {
    public long removedFiles() {
        return removed.values().stream().mapToLong(Long::longValue).sum();
    }

    public DeletionProgress orThrow() {
        if (failure.isPresent()) {
            throw new DredgeException(
                    ErrorCode.STORAGE_FAILED,
                    waiting + " files could not be removed (" + removedFiles() + " were). The first is "
                            + failure.get());
        }
        return this;
    }
}
