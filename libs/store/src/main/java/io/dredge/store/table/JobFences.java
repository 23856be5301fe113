package io.dredge.store.table;

import io.dredge.core.commit.JobFence;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.sql.ResultSet;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Refuses the work of a job's attempt that is no longer the running one. Work without a fence is let through. */
@Component
public record JobFences(JdbcClient jdbc) {
    public void requireRunning(@Nullable JobFence fence) {
        require(fence, "");
    }

    /** Also keeps the job's next attempt from starting until the caller's transaction has ended. */
    public void hold(@Nullable JobFence fence) {
        require(fence, " for share");
    }

    private void require(@Nullable JobFence fence, String lock) {
        if (fence != null
                && !jdbc.sql("select 1 from job where id = ? and attempt = ? and status = 'RUNNING'" + lock)
                        .params(fence.job(), fence.attempt())
                        .query(ResultSet::next)) {
            throw new DredgeException(
                    ErrorCode.FENCED, "This attempt at job " + fence.job() + " is no longer the running one");
        }
    }
}
