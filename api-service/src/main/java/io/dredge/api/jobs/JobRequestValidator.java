package io.dredge.api.jobs;

import io.dredge.core.options.JobOptions;
import io.dredge.core.table.Table;
import java.util.HashMap;
import java.util.Map;

/** A bean that lets users request one type of job, and refuses bad options before anything is queued. */
public interface JobRequestValidator {
    String type();

    void check(Table table, JobOptions options);

    /** The options that ask for the same job whatever the policies later say. */
    default Map<String, Object> explicit(JobOptions options) {
        Map<String, Object> all = new HashMap<>(options.defaults());
        all.putAll(options.requested());
        return all;
    }
}
