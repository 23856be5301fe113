package io.dredge.store.job;

/** Who asked for a job, in the order in which queued jobs start. */
public enum JobOrigin {
    ERASURE,
    REQUEST,
    SCHEDULER
}
