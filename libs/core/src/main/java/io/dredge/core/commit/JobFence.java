package io.dredge.core.commit;

import java.util.UUID;

/**
 * One attempt at a job. The coordinator refuses a commit that carries an attempt other than the running one, so
 * starting the next attempt settles whatever the last one left unknown.
 */
public record JobFence(UUID job, int attempt) {}
