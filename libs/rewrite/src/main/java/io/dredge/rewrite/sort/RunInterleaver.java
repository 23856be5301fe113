package io.dredge.rewrite.sort;

import io.dredge.rewrite.column.BatchSink;
import io.dredge.rewrite.column.ChunkDictionary;
import io.dredge.rewrite.column.ColumnBatch;
import io.dredge.rewrite.resources.TaskGroup;
import java.util.List;

/** Reads one leaf from all runs in the order of the merged keys. */
final class RunInterleaver {
    private final SpilledColumn column;
    private final List<RunCursor> cursors;

    RunInterleaver(SpilledColumn column, List<SpillBlockSequence> sequences) {
        this.column = column;
        this.cursors = sequences.stream()
                .map(sequence -> new RunCursor(column, sequence))
                .toList();
    }

    /** Holds no block afterwards: a wide table has too many. */
    void feed(List<MergeWindow> windows, BatchSink sink) {
        sink.expect(column.largestBlock());
        ChunkDictionary dictionary = column.commonDictionary();
        ColumnBatch staged = new ColumnBatch(column.column());
        RowPicker picker = new RowPicker(column.column());
        for (MergeWindow window : windows) {
            TaskGroup.checkInterrupt();
            staged.clear();
            staged.dictionary = dictionary;
            for (int run = 0; run < cursors.size(); run++) {
                cursors.get(run).copy(window.counts()[run], staged);
            }
            picker.index(staged);
            sink.append(picker.pick(window.places(), 0, staged.rows, dictionary != null));
        }
        cursors.forEach(RunCursor::release);
    }
}
