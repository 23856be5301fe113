package io.dredge.tables;

import io.dredge.core.commit.JobFence;
import org.jspecify.annotations.Nullable;

/** The commit coordinator's internal routes, as an adapter calls them. */
public interface CoordinatorApi {
    /**
     * Sends a request, again if its answer is lost, and returns the answer's body. It throws {@code COMMIT_REFUSED}
     * after a lost race, a transient error if the outcome is unknown, and any other if nothing was changed.
     *
     * @param path below {@code /catalog/internal/tables}, such as {@code /<key>/delta/7}
     */
    String call(String method, String path, @Nullable JobFence fence, String body);
}
