package io.dredge.worker.job;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.store.job.JobStatus;
import io.dredge.worker.job.FileGroupStore.Numbered;
import io.dredge.worker.job.JobDefinition.CommitMode;
import io.dredge.worker.job.JobDefinition.Finished;
import io.dredge.worker.job.JobDefinition.Plan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Joins a job's definition to its stored plan and groups, for one attempt. */
final class JobAttemptRunner<P, G, O> {
    private final JobDefinition<P, G, O> definition;
    private final JobAttempt attempt;
    private final JobRecord job;
    private final JobStore jobs;
    private final FileGroupStore groups;
    private volatile @Nullable P plan;
    private volatile @Nullable DredgeException failure;

    JobAttemptRunner(JobDefinition<P, G, O> definition, JobAttempt attempt, JobStore jobs, FileGroupStore groups) {
        this.definition = definition;
        this.attempt = attempt;
        this.job = attempt.record();
        this.jobs = jobs;
        this.groups = groups;
    }

    JobAttempt attempt() {
        return attempt;
    }

    /** Keeps a step's failure here, and returns what Spring Batch may log and store of it. */
    RuntimeException failed(Throwable cause) {
        failure = FailureClassifier.classify(cause);
        return FailureClassifier.forLog(cause);
    }

    Optional<DredgeException> failure() {
        return Optional.ofNullable(failure);
    }

    /** Plans, unless an earlier attempt did. A dry run ends here. */
    void plan() {
        attempt.checkFence();
        if (job.fence().attempt() > 1 && storedPlan().isPresent()) {
            return;
        }
        attempt.stage("planning");
        Plan<P, G> planned = definition.plan(attempt);
        if (job.dryRun()) {
            jobs.end(job.fence(), JobStatus.SUCCEEDED, planned.preview(), null);
        } else {
            jobs.savePlan(job, planned);
            plan = planned.value();
        }
    }

    Optional<Numbered<G>> claimGroup() {
        return groups.claim(job, definition.shapes().group());
    }

    void run(Numbered<G> group) {
        O output = attempt.reading(() -> definition.run(attempt, requirePlan(), group.value()));
        if (!groups.finish(job, group.number(), output)) {
            definition.abandon(attempt, requirePlan(), List.of(new Finished<>(group.value(), output)));
        }
    }

    boolean commitsEarly() {
        return definition.commitMode(attempt) == CommitMode.IN_BATCHES;
    }

    void commitFinishedGroups() {
        if (commitsAtFinish()) {
            return;
        }
        List<Numbered<Finished<G, O>>> batch = groups.uncommitted(job, definition.shapes());
        if (batch.isEmpty()) {
            return;
        }
        attempt.checkFence();
        Map<Integer, O> landed = definition.commit(attempt, requirePlan(), values(batch));
        groups.markCommitted(
                job,
                landed.entrySet().stream()
                        .map(output -> new Numbered<>(batch.get(output.getKey()).number(), output.getValue()))
                        .toList());
        if (landed.size() < batch.size()) {
            throw new DredgeException(
                    ErrorCode.COMMIT_REFUSED,
                    "Writers changed the files of " + (batch.size() - landed.size()) + " of " + batch.size()
                            + " file groups while they were rewritten");
        }
    }

    void finish() {
        attempt.checkFence();
        List<Numbered<Finished<G, O>>> finished = commitsAtFinish()
                ? groups.finishedInPlan(job, definition.shapes())
                : groups.committed(job, definition.shapes());
        Map<String, Object> result = definition.finish(attempt, requirePlan(), values(finished));
        List<DredgeException> failures = groups.failures(job);
        if (failures.isEmpty()) {
            jobs.end(job.fence(), JobStatus.SUCCEEDED, result, null);
        } else {
            DredgeException first = failures.get(0);
            String message = failures.size() + " of the job's file groups failed, and nothing was committed for"
                    + " those. The first: " + first.getMessage();
            jobs.end(job.fence(), JobStatus.FAILED, result, new DredgeException(first.code(), message));
        }
    }

    void abandon() {
        storedPlan().ifPresent(stored -> {
            definition.abandon(attempt, stored, values(groups.uncommitted(job, definition.shapes())));
            definition.withdraw(attempt, stored);
        });
    }

    /** What the job has committed although it does not reach its end, if anything. */
    @Nullable
    Map<String, Object> partialResult() {
        List<Finished<G, O>> committed = values(groups.committed(job, definition.shapes()));
        Map<String, Object> result = committed.isEmpty() ? Map.of() : definition.partialResult(committed);
        return result.isEmpty() ? null : result;
    }

    private boolean commitsAtFinish() {
        return definition.commitMode(attempt) == CommitMode.AT_FINISH;
    }

    private Optional<P> storedPlan() {
        if (plan == null) {
            plan = jobs.plan(job.fence(), definition.shapes().plan()).orElse(null);
        }
        return Optional.ofNullable(plan);
    }

    private P requirePlan() {
        return storedPlan().orElseThrow(JobStore::fenced);
    }

    private static <T> List<T> values(List<Numbered<T>> numbered) {
        return numbered.stream().map(Numbered::value).toList();
    }
}
