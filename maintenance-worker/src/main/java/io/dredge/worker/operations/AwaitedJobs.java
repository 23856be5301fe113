package io.dredge.worker.operations;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.Table;
import io.dredge.store.Json;
import io.dredge.worker.job.JobContext;
import java.util.Map;
import tools.jackson.core.type.TypeReference;

/** What the jobs that a caller of the API waits for have in common. */
final class AwaitedJobs {
    private AwaitedJobs() {}

    /** The coordinator lets a job commit to a dropped table, as an erasure must, so these jobs look for themselves. */
    static Table tableToChange(JobContext job) {
        if (job.ref().dropped()) {
            throw new DredgeException(ErrorCode.TABLE_NOT_FOUND, job.ref().id() + " has been dropped");
        }
        job.table().requireWritable();
        return job.table();
    }

    /** The API reads the job's result back as the same record. */
    static Map<String, Object> result(Object answer) {
        return Json.MAPPER.convertValue(answer, new TypeReference<>() {});
    }
}
