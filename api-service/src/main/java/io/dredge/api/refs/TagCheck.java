package io.dredge.api.refs;

import io.dredge.api.jobs.JobCheck;
import io.dredge.core.job.Options;
import io.dredge.core.refs.TagOptions;
import io.dredge.core.table.Table;
import org.springframework.stereotype.Component;

@Component
class TagCheck implements JobCheck {
    @Override
    public String type() {
        return TagOptions.JOB_TYPE;
    }

    @Override
    public void check(Table table, Options options) {
        TagOptions.from(options);
        table.refs();
    }
}
