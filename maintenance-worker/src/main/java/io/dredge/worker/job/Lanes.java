package io.dredge.worker.job;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.platform.errors.Failures;
import io.dredge.worker.job.GroupStore.Numbered;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Runs file groups on this worker. All jobs share its slots, and take them in turn, one group at a time. */
@Component
class Lanes {
    private static final Logger LOG = LoggerFactory.getLogger(Lanes.class);

    private final GroupStore groups;
    private final int width;
    private final Semaphore slots;
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("group"));
    private final Set<Lane> open = ConcurrentHashMap.newKeySet();

    Lanes(GroupStore groups, WorkerProperties properties) {
        this.groups = groups;
        width = properties.groups();
        slots = new Semaphore(width, true);
    }

    int width() {
        return width;
    }

    /** Starts running the job's groups here, until none is free. */
    Lane start(Work<?, ?, ?> work) {
        Lane lane = new Lane(work);
        open.add(lane);
        for (int i = 0; i < width; i++) {
            threads.execute(lane::pull);
        }
        return lane;
    }

    /** Renews the leases of the running groups, and stops those of jobs that were cancelled or taken over. */
    void supervise() {
        for (Lane lane : open) {
            Attempt attempt = lane.work.attempt();
            if (!attempt.isHeld()) {
                lane.stop();
            } else if (!lane.running.isEmpty()) {
                groups.renew(attempt.record(), List.copyOf(lane.running));
            }
        }
    }

    void stopAll() {
        open.forEach(Lane::stop);
    }

    /** This worker's share of one job. */
    final class Lane implements AutoCloseable {
        private final Work<?, ?, ?> work;
        private final Set<Integer> running = ConcurrentHashMap.newKeySet();
        private final CountDownLatch ended = new CountDownLatch(width);
        private final List<Thread> pullers = new ArrayList<>();
        private volatile @Nullable DredgeException failure;

        private Lane(Work<?, ?, ?> work) {
            this.work = work;
        }

        /** Whether the lane has ended within the time. If it ended early, this throws the cause. */
        boolean await(Duration time) throws InterruptedException {
            boolean done = ended.await(time.toMillis(), TimeUnit.MILLISECONDS);
            DredgeException cause = failure;
            if (done && cause != null) {
                throw cause;
            }
            return done;
        }

        /** Stops the lane and waits for it, so that no group still writes when the job lets go of its table. */
        @Override
        public void close() throws InterruptedException {
            try {
                stop();
                ended.await();
            } finally {
                open.remove(this);
            }
        }

        private synchronized void stop() {
            if (failure == null && ended.getCount() > 0) {
                failure = JobStore.fenced();
            }
            pullers.forEach(Thread::interrupt);
            pullers.clear();
        }

        private synchronized void register(boolean pulling) {
            if (pulling) {
                pullers.add(Thread.currentThread());
            } else {
                pullers.remove(Thread.currentThread());
            }
        }

        private void pull() {
            register(true);
            try {
                boolean found = true;
                while (found && failure == null) {
                    slots.acquire();
                    try {
                        found = runOne(work);
                    } finally {
                        slots.release();
                    }
                }
            } catch (InterruptedException | RuntimeException e) {
                if (failure == null) {
                    failure = Failures.classify(e);
                }
            } finally {
                register(false);
                ended.countDown();
            }
        }

        private <G> boolean runOne(Work<?, G, ?> typed) {
            Optional<Numbered<G>> claimed = typed.claimGroup();
            if (claimed.isEmpty()) {
                return false;
            }
            JobRecord job = work.attempt().record();
            int number = claimed.get().number();
            running.add(number);
            try {
                typed.run(claimed.get());
            } catch (RuntimeException | OutOfMemoryError | StackOverflowError | LinkageError | AssertionError e) {
                DredgeException cause = Failures.classify(e);
                running.remove(number);
                if (Thread.interrupted()
                        || failure != null
                        || cause.code().isTransient()
                        || cause.code() == ErrorCode.FENCED
                        || cause.code() == ErrorCode.COMMIT_REFUSED) {
                    groups.release(job, number);
                    throw cause;
                }
                LOG.warn("Group {} of job {} failed", number, job.id(), Failures.forLog(e));
                groups.fail(job, number, cause);
            } finally {
                running.remove(number);
            }
            return true;
        }
    }
}
