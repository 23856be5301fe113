package io.dredge.api.retention;

import io.dredge.api.jobs.JobRequestValidator;
import io.dredge.core.options.JobOptions;
import io.dredge.core.retention.RetentionOptions;
import io.dredge.core.table.Table;
import org.springframework.stereotype.Component;

@Component
class RetentionJobValidator implements JobRequestValidator {
    @Override
    public String type() {
        return RetentionOptions.JOB_TYPE;
    }

    @Override
    public void check(Table table, JobOptions options) {
        table.retention().check(RetentionOptions.from(options).column());
    }
}
