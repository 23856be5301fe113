package io.dredge.store.job;

import io.dredge.core.commit.JobFence;
import java.util.Map;
import java.util.UUID;

/**
 * A running job as its attempt found it.
 *
 * @param failures attempts that crashed or failed
 * @param round the number of its plan
 * @param replans how often a conflict has made it plan again
 */
public record JobRecord(
        JobFence fence,
        UUID tableKey,
        String type,
        Map<String, Object> options,
        boolean dryRun,
        JobOrigin origin,
        int failures,
        int round,
        int replans) {
    public UUID id() {
        return fence.job();
    }
}
