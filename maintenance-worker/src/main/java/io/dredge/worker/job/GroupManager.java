package io.dredge.worker.job;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import org.springframework.batch.core.job.JobExecution;
import org.springframework.stereotype.Component;

/** The manager's side of the partitioned step: it spreads a job's groups over the workers and commits in batches. */
@Component
class GroupManager {
    private static final Duration LOOK_AGAIN = Duration.ofMillis(250);
    private static final Duration WAIT_FOR_OTHERS = Duration.ofMillis(50);

    private final GroupStore groups;
    private final Lanes lanes;
    private final RemotePartitions partitions;
    private final Workers workers;
    private final WorkerProperties properties;
    private final Clock clock;

    GroupManager(
            GroupStore groups,
            Lanes lanes,
            RemotePartitions partitions,
            Workers workers,
            WorkerProperties properties,
            Clock clock) {
        this.groups = groups;
        this.lanes = lanes;
        this.partitions = partitions;
        this.workers = workers;
        this.properties = properties;
        this.clock = clock;
    }

    void runAll(Work<?, ?, ?> work, JobExecution execution) throws InterruptedException {
        Run run = new Run(work, execution);
        for (GroupStore.Counts now = run.counts(); now.pending() > 0; now = run.counts()) {
            work.attempt().checkFence();
            if (now.free() == 0) {
                run.commitIfDue(now);
                Thread.sleep(WAIT_FOR_OTHERS.toMillis());
                continue;
            }
            try (Lanes.Lane lane = lanes.start(work)) {
                run.share(now.free() - lanes.width());
                while (!lane.await(LOOK_AGAIN)) {
                    GroupStore.Counts meanwhile = run.counts();
                    run.share(meanwhile.free());
                    run.commitIfDue(meanwhile);
                }
            }
        }
        work.commitFinishedGroups();
    }

    private final class Run {
        private final Work<?, ?, ?> work;
        private final JobExecution execution;
        private final Set<UUID> invited = new HashSet<>();
        private Instant lastCommit = clock.instant();

        Run(Work<?, ?, ?> work, JobExecution execution) {
            this.work = work;
            this.execution = execution;
        }

        GroupStore.Counts counts() {
            return groups.counts(work.attempt().record());
        }

        /** Invites each other worker once, those that join later too, while groups are waiting. */
        void share(int waiting) {
            if (waiting > 0) {
                workers.others().stream()
                        .filter(worker -> !invited.contains(worker))
                        .limit(waiting)
                        .forEach(worker -> {
                            invited.add(worker);
                            partitions.offer(execution, work.attempt().fence(), worker);
                        });
            }
        }

        void commitIfDue(GroupStore.Counts counts) {
            if (counts.done() >= properties.commitGroups()
                    || (counts.done() > 0 && clock.instant().isAfter(lastCommit.plus(properties.commitInterval())))) {
                if (work.commitsEarly()) {
                    work.commitFinishedGroups();
                }
                lastCommit = clock.instant();
            }
        }
    }
}
