package io.dredge.rewrite.sort;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.rewrite.column.Batch;
import io.dredge.rewrite.encoding.Values;
import io.dredge.rewrite.input.LeafReader;
import io.dredge.rewrite.input.Stretch;
import io.dredge.rewrite.input.Task;
import io.dredge.rewrite.input.Wave;
import io.dredge.rewrite.input.WaveLoader;
import io.dredge.rewrite.output.RowGroupWriter;
import io.dredge.rewrite.resources.Budget;
import io.dredge.rewrite.resources.Crew;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Turns the inputs into runs, each on a core of its own. */
final class RunMaker {
    private final Task task;
    private final SortKeys keys;
    private final List<SpilledColumn> columns;
    private final SpilledColumn keyColumn;
    private final SortMemory memory;
    private final long inputSize;
    private final Semaphore places;
    private final AtomicInteger made = new AtomicInteger();
    private final AtomicLong longestKeys = new AtomicLong();

    RunMaker(Task task, SortKeys keys, List<SpilledColumn> columns, Spill spill, SortMemory memory) {
        this.task = task;
        this.keys = keys;
        this.columns = columns;
        this.keyColumn = new SpilledColumn(SortKeys.COLUMN, spill, 0);
        this.memory = memory;
        this.inputSize = task.inputSize();
        this.places = new Semaphore(memory.runsAtOnce());
    }

    SpilledColumn keyColumn() {
        return keyColumn;
    }

    /** In the order of the inputs. The next wave is read while this one is sorted. */
    List<Run> makeAll(WaveLoader loader, Crew crew) {
        List<Run> runs = new ArrayList<>();
        Runnable finishPrevious = () -> {};
        long waveSize = memory.runBytes() * memory.runsAtOnce();
        while (loader.hasNext()) {
            Wave wave = loader.load(waveSize).get();
            List<Supplier<List<Run>>> started = cut(wave).stream()
                    .map(stretch -> crew.compute(() -> makeInTurn(stretch)))
                    .toList();
            finishPrevious.run();
            finishPrevious = () -> {
                started.forEach(some -> runs.addAll(some.get()));
                wave.release();
            };
        }
        finishPrevious.run();
        return runs;
    }

    private List<Stretch> cut(Wave wave) {
        List<Stretch> stretches = new ArrayList<>();
        double weight = Math.max(wave.weight() / memory.runsAtOnce(), memory.runBytes() / 32.0);
        while (wave.hasRows()) {
            Stretch stretch = wave.take(weight, memory.runRows());
            long largest =
                    Arrays.stream(stretch.decodedSizes(columns.size())).max().orElse(0);
            stretches.addAll(stretch.split(largest / memory.runBytes() + 1));
        }
        return stretches;
    }

    private List<Run> makeInTurn(Stretch stretch) {
        try {
            places.acquire();
        } catch (InterruptedException e) {
            throw Crew.interrupted();
        }
        try {
            return make(stretch);
        } finally {
            places.release();
        }
    }

    private List<Run> make(Stretch stretch) {
        Batch rowKeys = keys.of(stretch, stretch.rows() == 1 ? Long.MAX_VALUE : memory.runBytes());
        if (rowKeys == null) {
            // A dictionary hides how long the keys are until they are read.
            return stretch.split(2).stream()
                    .flatMap(half -> make(half).stream())
                    .toList();
        }
        checkLimits(rowKeys.values);
        int[] order = new KeySorter(rowKeys.values).sort();
        int block = memory.block(
                Math.max(1, inputSize / stretch.weight()),
                2.0 * RowGroupWriter.groupSize(task.options()) / columns.size());
        int[] sizes = new int[stretch.rows()];
        long[] expected = stretch.decodedSizes(columns.size());
        RunColumn loaded = new RunColumn();
        List<Tape> tapes = new ArrayList<>();
        for (int leaf = 0; leaf < columns.size(); leaf++) {
            loaded.start(task.leaves().get(leaf), Math.min(expected[leaf], memory.runBytes()));
            LeafReader.transfer(task, stretch, leaf, loaded);
            tapes.add(columns.get(leaf).write(loaded.finish(stretch.rows()), order, block, sizes));
        }
        long size = SortKeys.annotate(rowKeys.values, sizes);
        return List.of(
                new Run(stretch.rows(), size, stretch.weight(), keyColumn.write(rowKeys, order, block, sizes), tapes));
    }

    /** The merge holds a block of every run, and a key of every run however long it is. */
    private void checkLimits(Values rowKeys) {
        int longest =
                IntStream.range(0, rowKeys.count()).map(rowKeys::length).max().orElse(0);
        if (made.incrementAndGet() > SortMemory.mostRuns() || longestKeys.addAndGet(longest) > Budget.TOTAL / 4) {
            throw new DredgeException(
                    ErrorCode.TOO_LARGE,
                    "Sorting %d bytes by these keys needs a larger heap; sort fewer files at a time"
                            .formatted(inputSize));
        }
    }
}
