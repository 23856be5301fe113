package io.dredge.api.retention;

import io.dredge.api.jobs.JobCheck;
import io.dredge.core.job.Options;
import io.dredge.core.retention.RetentionOptions;
import io.dredge.core.table.Table;
import org.springframework.stereotype.Component;

@Component
class RetentionCheck implements JobCheck {
    @Override
    public String type() {
        return RetentionOptions.JOB_TYPE;
    }

    @Override
    public void check(Table table, Options options) {
        table.retention().check(RetentionOptions.from(options).column());
    }
}
