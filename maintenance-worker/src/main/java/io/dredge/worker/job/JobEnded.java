package io.dredge.worker.job;

import io.dredge.store.job.JobView;

/** A Spring event on the worker that ended a job. A crash can lose it: the {@code job} table holds the truth. */
public record JobEnded(JobView job) {}
