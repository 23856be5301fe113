package io.dredge.rewrite.sort;

import io.dredge.rewrite.column.Batch;
import io.dredge.rewrite.column.BatchSink;
import io.dredge.rewrite.column.Dictionary;
import io.dredge.rewrite.resources.Crew;
import java.util.List;

/** Reads one leaf from all runs in the order of the merged keys. */
final class Interleaver {
    private final SpilledColumn column;
    private final List<RunCursor> cursors;

    Interleaver(SpilledColumn column, List<Tape> tapes) {
        this.column = column;
        this.cursors = tapes.stream().map(tape -> new RunCursor(column, tape)).toList();
    }

    /** Holds no block afterwards: a wide table has too many. */
    void feed(List<Window> windows, BatchSink sink) {
        Dictionary dictionary = column.commonDictionary();
        Batch staged = new Batch(column.column());
        RowPicker picker = new RowPicker(column.column());
        for (Window window : windows) {
            Crew.checkInterrupt();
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
