package io.dredge.worker.compaction;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.storage.Encryption;
import io.dredge.storage.Storage;
import java.util.List;
import java.util.Set;

/**
 * Makes sure that the files of a group lie under one encryption key, before anything is written from them. By then a
 * small group has been read, and the storage knows its keys from those answers without another request.
 */
final class JoinedKeys {
    private final Storage storage;
    private final List<List<String>> joined;
    private boolean checked;

    /** @param joined as {@link io.dredge.core.compaction.Compactable#joinedFiles} gives them */
    JoinedKeys(Storage storage, List<List<String>> joined) {
        this.storage = storage;
        this.joined = joined;
        checked = joined.size() < 2;
    }

    static Encryption protection(Storage storage, List<String> locations) {
        return Encryption.of(storage, locations).orElse(Encryption.UNSTATED).protection();
    }

    /** A refusal has the job plan again, and a job's later plans ask for the key of every file. */
    synchronized void requireOne() {
        if (!checked
                && Set.copyOf(ParallelCalls.mapRequests(joined, file -> protection(storage, file)))
                                .size()
                        > 1) {
            throw new DredgeException(
                    ErrorCode.COMMIT_REFUSED, "The files of a group are under different encryption keys");
        }
        checked = true;
    }
}
