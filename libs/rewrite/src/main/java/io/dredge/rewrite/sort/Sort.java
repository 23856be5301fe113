package io.dredge.rewrite.sort;

import io.dredge.rewrite.input.Task;
import io.dredge.rewrite.input.WaveLoader;
import io.dredge.rewrite.model.RowOrder;
import io.dredge.rewrite.output.RowGroupWriter;
import io.dredge.rewrite.resources.Crew;
import io.dredge.storage.Storage;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/**
 * An external merge sort that never builds a row. The inputs are cut into runs, whose columns are put in order one at a
 * time and spilled. Then the runs' keys alone are merged, and each column follows the order that this gives.
 */
public final class Sort implements AutoCloseable {
    private final Storage storage;
    private final Task task;
    private final RowOrder order;
    private final SortMemory memory;
    private final Crew crew;
    private final Spill spill;
    private final List<SpilledColumn> columns;

    public Sort(Storage storage, Task task, RowOrder order, SortMemory memory, Path folder, Crew crew) {
        this.storage = storage;
        this.task = task;
        this.order = order;
        this.memory = memory;
        this.crew = crew;
        this.spill = new Spill(folder, memory.spill());
        int dictionary = memory.dictionary(task.leaves().size());
        this.columns = task.leaves().stream()
                .map(leaf -> new SpilledColumn(leaf, spill, dictionary))
                .toList();
    }

    /** Returns the number in the outputs for each remaining row's number in the inputs, if that fits in memory. */
    public Optional<LongUnaryOperator> run(WaveLoader loader, RowGroupWriter output) {
        List<KeyCodec> codecs = order.keys().stream()
                .map(key -> new KeyCodec(key, task.leaves()))
                .toList();
        ZCurve curve = order.interleaved() ? ZCurve.sample(storage, task, codecs, crew) : null;
        RunMaker maker = new RunMaker(task, new SortKeys(task, codecs, curve), columns, spill, memory);
        List<Run> runs = maker.makeAll(loader, crew);
        KeyMerger merger = new KeyMerger(runs, maker.keyColumn(), memory);
        write(runs, merger, output);
        return merger.destinations();
    }

    private void write(List<Run> runs, KeyMerger merger, RowGroupWriter output) {
        List<Interleaver> readers = IntStream.range(0, columns.size())
                .mapToObj(leaf -> new Interleaver(
                        columns.get(leaf),
                        runs.stream().map(run -> run.columns().get(leaf)).toList()))
                .toList();
        long[] costs = columns.stream().mapToLong(SpilledColumn::size).toArray();
        while (merger.hasRows()) {
            List<Window> windows = merger.take(output.nextWeight(merger.weight()));
            output.write(
                    windows.stream().mapToInt(window -> window.places().length).sum(),
                    windows.stream().mapToDouble(Window::weight).sum(),
                    costs,
                    (leaf, writer) -> readers.get(leaf).feed(windows, writer),
                    () -> merger.prepare(output.nextWeight(merger.weight())));
        }
    }

    /** Stops the crew, whose tasks use the spill. */
    @Override
    public void close() {
        crew.close();
        spill.close();
    }
}
