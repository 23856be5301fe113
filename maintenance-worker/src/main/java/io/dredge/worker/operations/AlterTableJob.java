package io.dredge.worker.operations;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.job.JobType;
import io.dredge.core.job.TableAlteration;
import io.dredge.store.Json;
import io.dredge.worker.job.JobContext;
import io.dredge.worker.job.SimpleJob;
import java.util.Map;
import org.springframework.stereotype.Component;

/** Makes a change of schema, layout, tags or branches for a caller of the API, beside the table's other jobs. */
@Component
class AlterTableJob implements SimpleJob {
    @Override
    public String type() {
        return JobType.ALTER_TABLE.id();
    }

    @Override
    public boolean holdsTable() {
        return false;
    }

    @Override
    public boolean isAwaited() {
        return true;
    }

    @Override
    public Map<String, Object> run(JobContext job) {
        if (job.fence().attempt() > 1) {
            // Changes such as swapping two columns' names must not be made twice.
            throw new DredgeException(
                    ErrorCode.COMMIT_UNKNOWN,
                    "The worker stopped during this change. The table shows whether it was committed");
        }
        Map.Entry<String, Object> option =
                job.options().requested().entrySet().iterator().next();
        TableAlteration<?> alteration = (TableAlteration<?>)
                Json.MAPPER.convertValue(option.getValue(), TableAlteration.named(option.getKey()));
        return AwaitedJobs.result(alteration.applyTo(AwaitedJobs.tableToChange(job)));
    }
}
