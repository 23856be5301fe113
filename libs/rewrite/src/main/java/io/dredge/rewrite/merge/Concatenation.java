package io.dredge.rewrite.merge;

import io.dredge.rewrite.input.LeafReader;
import io.dredge.rewrite.input.Stretch;
import io.dredge.rewrite.input.Task;
import io.dredge.rewrite.input.Wave;
import io.dredge.rewrite.input.WaveLoader;
import io.dredge.rewrite.model.WriteOptions;
import io.dredge.rewrite.output.RowGroupWriter;
import io.dredge.rewrite.resources.Budget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Joins the inputs end to end. The next wave is read while this one is encoded. */
public final class Concatenation {
    /** Readers that skip by row groups alone decode a whole one for a single row, however well it has compressed. */
    private static final int MOST_ROWS = 1 << 22;

    /** Row groups that are smaller than this share a wave. */
    private static final long LEAST_WAVE = 32 << 20;

    private final Task task;
    private final WaveLoader loader;
    private final RowGroupWriter output;
    private final List<Wave> spent = new ArrayList<>();
    private @Nullable Supplier<Wave> next;

    public Concatenation(Task task, WaveLoader loader, RowGroupWriter output) {
        this.task = task;
        this.loader = loader;
        this.output = output;
    }

    /** The most input bytes to hold for one row group. Small files can be far larger than what they merge into. */
    public static long waveLimit(WriteOptions options) {
        return Math.min(Budget.TOTAL / 4, 2 * Math.max(LEAST_WAVE, RowGroupWriter.groupSize(options)));
    }

    public void run() {
        loadAhead();
        while (next != null) {
            Wave wave = next.get();
            next = null;
            if (!wave.hasRows()) {
                output.drain();
                loadAhead();
            }
            while (wave.hasRows()) {
                Stretch stretch = wave.take(
                        Math.min(
                                output.nextWeight(wave.weight()),
                                wave.weight() / Math.ceil((double) wave.rows() / MOST_ROWS)),
                        2 * MOST_ROWS);
                output.write(
                        stretch.rows(),
                        stretch.weight(),
                        stretch.decodedSizes(task.leaves().size()),
                        (leaf, writer) -> LeafReader.transfer(task, stretch, leaf, writer),
                        this::loadAhead);
            }
            spent.add(wave);
        }
        output.drain();
        spent.forEach(Wave::release);
    }

    private void loadAhead() {
        spent.forEach(Wave::release);
        spent.clear();
        if (next == null && loader.hasNext()) {
            double group = output.groupWeight();
            next = loader.load((long) (group * Math.ceil(LEAST_WAVE / group)));
        }
    }
}
