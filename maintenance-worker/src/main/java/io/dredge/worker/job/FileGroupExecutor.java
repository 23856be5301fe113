package io.dredge.worker.job;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.worker.job.FileGroupStore.Numbered;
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
class FileGroupExecutor {
    private static final Logger LOG = LoggerFactory.getLogger(FileGroupExecutor.class);

    private final FileGroupStore groups;
    private final int width;
    private final Semaphore slots;
    private final ExecutorService threads = Executors.newCachedThreadPool(WorkerThreads.named("group"));
    private final Set<Submission> open = ConcurrentHashMap.newKeySet();

    FileGroupExecutor(FileGroupStore groups, WorkerProperties properties) {
        this.groups = groups;
        width = properties.groups();
        slots = new Semaphore(width, true);
    }

    int width() {
        return width;
    }

    /** Starts running the job's groups here, until none is free. */
    Submission start(JobAttemptRunner<?, ?, ?> runner) {
        Submission submission = new Submission(runner);
        open.add(submission);
        for (int i = 0; i < width; i++) {
            threads.execute(submission::pull);
        }
        return submission;
    }

    /** Renews the leases of the running groups, and stops those of jobs that were cancelled or taken over. */
    void supervise() {
        for (Submission submission : open) {
            JobAttempt attempt = submission.runner.attempt();
            if (!attempt.isHeld()) {
                submission.stop();
            } else if (!submission.running.isEmpty()) {
                groups.renew(attempt.record(), List.copyOf(submission.running));
            }
        }
    }

    void stopAll() {
        open.forEach(Submission::stop);
    }

    /** This worker's share of one job. */
    final class Submission implements AutoCloseable {
        private final JobAttemptRunner<?, ?, ?> runner;
        private final Set<Integer> running = ConcurrentHashMap.newKeySet();
        private final CountDownLatch ended = new CountDownLatch(width);
        private final List<Thread> pullers = new ArrayList<>();
        private volatile @Nullable DredgeException failure;

        private Submission(JobAttemptRunner<?, ?, ?> runner) {
            this.runner = runner;
        }

        /** Whether the submission has ended within the time. If it ended early, this throws the cause. */
        boolean await(Duration time) throws InterruptedException {
            boolean done = ended.await(time.toMillis(), TimeUnit.MILLISECONDS);
            DredgeException cause = failure;
            if (done && cause != null) {
                throw cause;
            }
            return done;
        }

        /** Stops the submission and waits for it, so that no group still writes when the job lets go of its table. */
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
                        found = runOne(runner);
                    } finally {
                        slots.release();
                    }
                }
            } catch (InterruptedException | RuntimeException e) {
                if (failure == null) {
                    failure = FailureClassifier.classify(e);
                }
            } finally {
                register(false);
                ended.countDown();
            }
        }

        private <G> boolean runOne(JobAttemptRunner<?, G, ?> typed) {
            Optional<Numbered<G>> claimed = typed.claimGroup();
            if (claimed.isEmpty()) {
                return false;
            }
            JobRecord job = runner.attempt().record();
            int number = claimed.get().number();
            running.add(number);
            try {
                typed.run(claimed.get());
            } catch (RuntimeException | OutOfMemoryError | StackOverflowError | LinkageError | AssertionError e) {
                DredgeException cause = FailureClassifier.classify(e);
                running.remove(number);
                if (Thread.interrupted()
                        || failure != null
                        || cause.code().isTransient()
                        || cause.code() == ErrorCode.FENCED
                        || cause.code() == ErrorCode.COMMIT_REFUSED) {
                    groups.release(job, number);
                    throw cause;
                }
                LOG.warn("Group {} of job {} failed", number, job.id(), FailureClassifier.forLog(e));
                groups.fail(job, number, cause);
            } finally {
                running.remove(number);
            }
            return true;
        }
    }
}
