package io.dredge.worker.operations;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.history.Rollback;
import io.dredge.core.job.JobType;
import io.dredge.core.job.RollbackRequest;
import io.dredge.core.table.Table;
import io.dredge.store.Json;
import io.dredge.worker.job.JobContext;
import io.dredge.worker.job.PartitionedJob;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** A rollback or an undo, for a caller of the API. It has groups only in a format that must copy the earlier rows. */
@Component
class RollbackJob implements PartitionedJob.CommitAtOnce<RollbackJob.RollbackPlan, String, String> {
    record RollbackPlan(RollbackRequest.Resolved change, String mark) {}

    @Override
    public String type() {
        return JobType.ROLLBACK.id();
    }

    @Override
    public boolean isAwaited() {
        return true;
    }

    @Override
    public StoredTypes<RollbackPlan, String, String> storedTypes() {
        return new StoredTypes<>(RollbackPlan.class, String.class, String.class);
    }

    @Override
    public Plan<RollbackPlan, String> plan(JobContext job) {
        Table table = AwaitedJobs.tableToChange(job);
        requireUnchangedIfResumed(job);
        RollbackRequest.Resolved change = request(job).resolve(table);
        Rollback.Started started = change.on(table).start();
        return new Plan<>(
                new RollbackPlan(change, started.mark()),
                started.files().stream()
                        .map(file -> new Group<>(file.description(), file.bytes()))
                        .toList(),
                Map.of());
    }

    @Override
    public String run(JobContext job, RollbackPlan plan, String file) {
        return plan.change().on(job.table()).write(file);
    }

    @Override
    public Map<String, Object> commit(JobContext job, RollbackPlan plan, List<Finished<String, String>> groups) {
        Rollback rollback = plan.change().on(job.table());
        if (!isResumed(job) || !rollback.hasCommitted(plan.mark())) {
            requireUnchangedIfResumed(job);
            job.stage("rolling back");
            rollback.commit(plan.mark(), groups.stream().map(Finished::output).toList());
        }
        return AwaitedJobs.result(
                new RollbackRequest.Result(plan.change(), job.reload().version().orElseThrow()));
    }

    @Override
    public void withdraw(JobContext job, RollbackPlan plan) {
        plan.change().on(job.table()).withdraw(plan.mark());
    }

    /** It may be resumed much later, and would then take away commits that whoever asked for it never saw. */
    private static void requireUnchangedIfResumed(JobContext job) {
        if (isResumed(job)
                && !job.table()
                        .version()
                        .equals(Optional.ofNullable(request(job).requestedAt()))) {
            throw new DredgeException(
                    ErrorCode.WRONG_STATE,
                    "The rollback was interrupted before its commit, and the table has changed since it was requested."
                            + " Request it again if you still want it");
        }
    }

    private static boolean isResumed(JobContext job) {
        return job.fence().attempt() > 1;
    }

    private static RollbackRequest request(JobContext job) {
        return Json.MAPPER.convertValue(job.options().requested().get("request"), RollbackRequest.class);
    }
}
