package io.dredge.api.compaction;

import io.dredge.api.jobs.JobRequestValidator;
import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.job.JobTypes;
import io.dredge.core.options.JobOptions;
import io.dredge.core.table.Table;
import java.util.Map;
import org.springframework.stereotype.Component;

@Component
class CompactJobValidator implements JobRequestValidator {
    @Override
    public String type() {
        return JobTypes.COMPACT;
    }

    @Override
    public void check(Table table, JobOptions options) {
        table.compaction().check(CompactionOptions.parse(options));
    }

    /** A request for binpack ignores the columns by which a policy sorts. */
    @Override
    public Map<String, Object> explicit(JobOptions options) {
        Map<String, Object> all = JobRequestValidator.super.explicit(options);
        all.put("columns", CompactionOptions.parse(options).columns());
        return all;
    }
}
