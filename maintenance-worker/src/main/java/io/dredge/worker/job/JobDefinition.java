package io.dredge.worker.job;

/**
 * One type of job, as a bean: a {@link SimpleJob}, which one worker runs, or a {@link PartitionedJob}, which all share.
 *
 * <p>After a crash or a transient failure any method can be called again, under a new fence, so each must be safe to
 * repeat. A method that throws {@code COMMIT_REFUSED} makes the job plan again, a few times.
 */
public sealed interface JobDefinition permits SimpleJob, PartitionedJob {
    String type();

    /** Only one job holds a table at a time. One that does not must delete nothing, and waits for no other job. */
    default boolean holdsTable() {
        return true;
    }

    /**
     * Whether a caller of the API waits for the job. It then starts even on a busy worker, and is retried only if
     * PostgreSQL fails.
     */
    default boolean isAwaited() {
        return false;
    }

    /** Is told that the job has failed, was cancelled or will plan again. No commit of it can still land. */
    default void abandon(JobContext job) {}
}
