package io.dredge.worker.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.worker.job.SharedSlot.Task;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SharedSlotTest {
    private static final int PLACES = 8;

    @Test
    void smallGroupsRunTogether() {
        Phaser together = new Phaser(PLACES);

        SharedSlot.runAll(
                Collections.nCopies(2 * PLACES, new Task(0, together::arriveAndAwaitAdvance)),
                PLACES,
                () -> false,
                () -> {});

        assertThat(together.getPhase()).isEqualTo(2);
    }

    @Property(tries = 50, seed = "16")
    void everyGroupRunsOnceAndTheRunningOnesFitTheSlot(
            @ForAll @Size(max = 30) List<@IntRange(min = 1, max = 2 * PLACES) Integer> sizes, @ForAll boolean wanted) {
        AtomicInteger taken = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        AtomicInteger runs = new AtomicInteger();
        List<Task> tasks = sizes.stream()
                .map(size -> new Task((double) size / PLACES, () -> {
                    most.accumulateAndGet(taken.addAndGet(Math.min(PLACES, size)), Math::max);
                    Thread.yield();
                    taken.addAndGet(-Math.min(PLACES, size));
                    runs.incrementAndGet();
                }))
                .toList();

        SharedSlot.runAll(tasks, PLACES, () -> wanted, () -> assertThat(taken).hasValue(0));

        assertThat(most).hasValueLessThanOrEqualTo(PLACES);
        assertThat(runs).hasValue(sizes.size());
    }

    @Test
    void aWaitingJobGetsTheSlotEmptyAfterEachFillOfIt() {
        Phaser together = new Phaser(PLACES);
        AtomicInteger finished = new AtomicInteger();
        List<Integer> finishedAtYields = new ArrayList<>();
        Task small = new Task(0, () -> {
            together.arriveAndAwaitAdvance();
            finished.incrementAndGet();
        });

        SharedSlot.runAll(
                Collections.nCopies(3 * PLACES, small), PLACES, () -> true, () -> finishedAtYields.add(finished.get()));

        assertThat(finishedAtYields).containsExactly(PLACES, 2 * PLACES);
    }

    @Test
    void aFailureStartsNoMoreGroupsAndWaitsForTheOthers() {
        DredgeException failure = new DredgeException(ErrorCode.STORAGE_FAILED, "The store is down");
        Phaser together = new Phaser(2);
        AtomicInteger finished = new AtomicInteger();
        List<Task> tasks = List.of(
                new Task(0.5, () -> {
                    together.arriveAndAwaitAdvance();
                    finished.incrementAndGet();
                }),
                new Task(0.5, () -> {
                    together.arrive();
                    throw failure;
                }),
                new Task(1, finished::incrementAndGet));

        assertThatThrownBy(() -> SharedSlot.runAll(tasks, PLACES, () -> false, () -> {}))
                .isSameAs(failure);
        assertThat(finished).hasValue(1);
    }

    @Test
    void anInterruptStopsEveryGroupBeforeItIsReported() {
        Thread caller = Thread.currentThread();
        AtomicInteger stopped = new AtomicInteger();
        Phaser started = new Phaser(3);
        Task endless = new Task(0, () -> {
            started.arriveAndAwaitAdvance();
            caller.interrupt();
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException e) {
                stopped.incrementAndGet();
            }
        });

        assertThatThrownBy(() -> SharedSlot.runAll(Collections.nCopies(3, endless), PLACES, () -> false, () -> {}))
                .isInstanceOfSatisfying(
                        DredgeException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.FENCED));
        assertThat(Thread.interrupted()).isTrue();
        assertThat(stopped).hasValue(3);
    }
}
