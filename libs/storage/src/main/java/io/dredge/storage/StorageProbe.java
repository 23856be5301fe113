package io.dredge.storage;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A start-up check that a store can be written, refuses to overwrite when told not to, and can delete. */
public final class StorageProbe {
    private static final byte[] FIRST = {1};
    private static final byte[] SECOND = {2};

    private StorageProbe() {}

    /** Writes one small file in the folder and removes it again. */
    public static void check(Storage storage, String folder) {
        String probe = folder + (folder.endsWith("/") ? "" : "/") + ".dredge-probe-" + UUID.randomUUID();
        storage.writeIfAbsent(probe, FIRST);
        boolean overwritten;
        Map<String, String> remaining;
        try {
            overwritten = storage.writeIfAbsent(probe, SECOND) || !Arrays.equals(storage.readAll(probe), FIRST);
        } finally {
            remaining = storage.delete(List.of(probe));
        }
        if (overwritten) {
            throw new DredgeException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "The store at " + folder + " ignores If-None-Match, so two writers could overwrite each other. "
                            + "Use a store that supports conditional writes.");
        }
        if (!remaining.isEmpty()) {
            throw new DredgeException(ErrorCode.STORAGE_FAILED, "Cannot delete " + probe + ": " + remaining.get(probe));
        }
    }
}
