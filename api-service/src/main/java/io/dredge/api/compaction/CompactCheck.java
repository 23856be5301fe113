package io.dredge.api.compaction;

import io.dredge.api.jobs.JobCheck;
import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.job.JobTypes;
import io.dredge.core.job.Options;
import io.dredge.core.table.Table;
import org.springframework.stereotype.Component;

@Component
class CompactCheck implements JobCheck {
    @Override
    public String type() {
        return JobTypes.COMPACT;
    }

    @Override
    public void check(Table table, Options options) {
        table.compaction().check(CompactionOptions.parse(options));
    }
}
