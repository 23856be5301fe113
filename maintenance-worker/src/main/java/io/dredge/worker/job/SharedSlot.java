package io.dredge.worker.job;

import io.dredge.service.errors.FailureClassifier;
import io.dredge.store.job.JobStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a partition's groups in one slot, as many at once as their shares of it allow. A small group spends most of its
 * time waiting for storage, and the others use the core meanwhile.
 */
final class SharedSlot {
    private final int places;
    private final List<Thread> running = new ArrayList<>();
    private int taken;
    private @Nullable Throwable failure;

    private SharedSlot(int places) {
        this.places = places;
    }

    /** @param share the part of the slot that the group takes, where 1 or more is all of it */
    record Task(double share, Runnable work) {}

    /**
     * Starts the tasks in order, and no more after one has failed. An interrupt is passed on to them. It returns or
     * throws only when none is running.
     *
     * @param places the most tasks to run at once
     * @param isWanted whether another job waits for a slot
     * @param yieldSlot runs if one does and the tasks since its last run have filled the slot, once they have all ended
     */
    static void runAll(List<Task> tasks, int places, BooleanSupplier isWanted, Runnable yieldSlot) {
        SharedSlot slot = new SharedSlot(places);
        try {
            long usedInTurn = 0;
            for (Task task : tasks) {
                int needed = (int) Math.max(1, Math.min(places, Math.ceil(task.share() * places)));
                slot.awaitRoom(needed);
                if (usedInTurn + needed > places && isWanted.getAsBoolean()) {
                    slot.awaitRoom(places);
                    yieldSlot.run();
                    usedInTurn = 0;
                }
                usedInTurn += needed;
                if (needed == places || tasks.size() == 1) {
                    task.work().run();
                } else {
                    slot.start(task.work(), needed);
                }
            }
            slot.awaitRoom(places);
        } finally {
            slot.awaitEnd();
        }
    }

    private synchronized void awaitRoom(int needed) {
        try {
            while (failure == null && taken + needed > places) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw JobStore.fenced();
        }
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure != null) {
            throw FailureClassifier.classify(failure);
        }
    }

    private synchronized void start(Runnable work, int needed) {
        Thread thread = WorkerThreads.named("group").newThread(() -> {
            Throwable thrown = null;
            try {
                work.run();
            } catch (Throwable e) {
                thrown = e;
            }
            end(needed, thrown);
        });
        thread.start();
        running.add(thread);
        taken += needed;
    }

    private synchronized void end(int freed, @Nullable Throwable thrown) {
        running.remove(Thread.currentThread());
        taken -= freed;
        failure = failure == null ? thrown : failure;
        notifyAll();
    }

    /** Another group's failure interrupts none, since they would then seem to have failed by themselves. */
    private synchronized void awaitEnd() {
        boolean interrupted = false;
        while (!running.isEmpty()) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
                running.forEach(Thread::interrupt);
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
