package io.dredge.worker.job;

import io.dredge.core.commit.JobFence;
import io.dredge.store.job.JobOrigin;
import java.util.Map;
import java.util.UUID;

/**
 * A running job as its attempt found it.
 *
 * @param failures attempts that crashed or failed
 * @param round the number of its plan
 * @param replans how often a conflict has made it plan again
 */
record JobRecord(
        JobFence fence,
        UUID tableKey,
        String type,
        Map<String, Object> options,
        boolean dryRun,
        JobOrigin origin,
        int failures,
        int round,
        int replans) {
    UUID id() {
        return fence.job();
    }
}
