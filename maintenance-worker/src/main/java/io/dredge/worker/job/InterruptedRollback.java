package io.dredge.worker.job;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.store.job.RollbackJob;
import java.util.Map;
import org.springframework.stereotype.Component;

/** The API runs rollbacks itself. A worker gets one only when its lease has run out, and fails it to free the table. */
@Component
class InterruptedRollback implements SimpleJob {
    @Override
    public String type() {
        return RollbackJob.TYPE;
    }

    @Override
    public Map<String, Object> run(JobContext job) {
        throw new DredgeException(
                ErrorCode.WRONG_STATE,
                "The API service stopped during this rollback. The table's history shows whether it was committed");
    }
}
