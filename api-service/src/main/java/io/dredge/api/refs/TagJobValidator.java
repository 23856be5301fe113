package io.dredge.api.refs;

import io.dredge.api.jobs.JobRequestValidator;
import io.dredge.core.options.JobOptions;
import io.dredge.core.refs.TagOptions;
import io.dredge.core.table.Table;
import org.springframework.stereotype.Component;

@Component
class TagJobValidator implements JobRequestValidator {
    @Override
    public String type() {
        return TagOptions.JOB_TYPE;
    }

    @Override
    public void check(Table table, JobOptions options) {
        TagOptions.from(options);
        table.refs();
    }
}
