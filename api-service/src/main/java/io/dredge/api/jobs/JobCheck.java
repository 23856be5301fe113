package io.dredge.api.jobs;

import io.dredge.core.job.Options;
import io.dredge.core.table.Table;

/** A bean that lets users request one type of job, and refuses bad options before anything is queued. */
public interface JobCheck {
    String type();

    void check(Table table, Options options);
}
