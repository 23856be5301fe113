package io.dredge.worker.job;

import java.util.Map;

/** A job of one step. What a retry must not decide differently goes through {@link JobContext#planOnce}. */
public non-sealed interface SimpleJob extends JobDefinition {
    /** Returns the result of a dry run, and changes nothing. */
    default Map<String, Object> preview(JobContext job) {
        return Map.of();
    }

    /** Does the work, and returns the job's result. */
    Map<String, Object> run(JobContext job);
}
