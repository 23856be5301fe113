package io.dredge.rewrite.sort;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.rewrite.column.BatchSink;
import io.dredge.rewrite.column.ChunkDictionary;
import io.dredge.rewrite.column.ColumnBatch;
import io.dredge.rewrite.encoding.Bytes;
import io.dredge.rewrite.encoding.PlainValues;
import io.dredge.rewrite.resources.LargePagePermit;
import java.util.Arrays;
import org.apache.parquet.column.ColumnDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * Collects all entries of one leaf of a run. Dictionaries are laid end to end instead of being expanded, so it takes
 * little more memory than the pages did before compression. Its buffers serve one leaf after another.
 */
final class RunColumn implements BatchSink {
    private final ColumnBatch all = new ColumnBatch(SortKeys.COLUMN);
    private final LargePagePermit largePages;
    private final long limit;
    private @Nullable ChunkDictionary last;
    private int lastStart;
    /** If the last dictionary is large: where each of its entries lies here, or -1. */
    private int[] places = {};

    private boolean overflowed;

    /** @param limit the most bytes of values that it takes */
    RunColumn(LargePagePermit largePages, long limit) {
        this.largePages = largePages;
        this.limit = limit;
    }

    /** Makes room at once for values of the expected size, as growing would hold them twice. */
    void start(ColumnDescriptor column, long expectedSize) {
        all.clear(column);
        all.values.reserve((int) expectedSize, 0);
        last = null;
    }

    @Override
    public void expect(long pageSize) {
        largePages.forPage(pageSize);
    }

    @Override
    public void append(ColumnBatch batch) {
        int at = all.valueCount;
        ChunkDictionary dictionary = batch.dictionary;
        if (overflowed) {
            return;
        }
        if (dictionary != null && all.dictionary == null) {
            all.dictionary = new ChunkDictionary(all.values, false);
            number(0, at, 0);
        }
        if (dictionary == null) {
            addPlain(batch, at);
        } else if (dictionary.values().size() > limit / 4) {
            addUsedEntries(batch, dictionary, at);
        } else {
            addAllEntries(batch, dictionary, at);
        }
        all.addLevels(batch, 0, batch.entries, batch.valueCount);
    }

    private boolean overflowsWith(long added) {
        overflowed |= all.values.size() + added > limit;
        return overflowed;
    }

    private void addPlain(ColumnBatch batch, int at) {
        if (overflowsWith(batch.values.size())) {
            return;
        }
        if (all.dictionary != null) {
            number(at, batch.valueCount, all.values.count());
        }
        all.addValues(batch, 0, batch.valueCount);
    }

    private void addAllEntries(ColumnBatch batch, ChunkDictionary dictionary, int at) {
        if (dictionary != last) {
            if (overflowsWith(dictionary.values().size())) {
                return;
            }
            last = dictionary;
            lastStart = all.values.count();
            all.values.addRange(dictionary.values(), 0, dictionary.values().count());
        }
        shift(batch.ids, batch.valueCount, at);
    }

    /** A large dictionary may hold far more than this run needs of it. */
    private void addUsedEntries(ColumnBatch batch, ChunkDictionary dictionary, int at) {
        PlainValues entries = dictionary.values();
        if (dictionary != last) {
            last = dictionary;
            places = Bytes.grow(places, entries.count());
            Arrays.fill(places, 0, entries.count(), -1);
        }
        int[] ids = all.ids = Bytes.grow(all.ids, at + batch.valueCount);
        for (int value = 0; value < batch.valueCount; value++) {
            int entry = batch.ids[value];
            if (places[entry] < 0) {
                if (overflowsWith(entries.length(entry))) {
                    return;
                }
                places[entry] = all.values.count();
                all.values.add(entries, entry);
            }
            ids[at + value] = places[entry];
        }
    }

    private void number(int at, int count, int first) {
        int[] ids = all.ids = Bytes.grow(all.ids, at + count);
        for (int i = 0; i < count; i++) {
            ids[at + i] = first + i;
        }
    }

    private void shift(int[] from, int count, int at) {
        int[] ids = all.ids = Bytes.grow(all.ids, at + count);
        int start = lastStart;
        for (int i = 0; i < count; i++) {
            ids[at + i] = from[i] + start;
        }
    }

    /** Valid until the next {@link #start}. Null if the values passed the limit. */
    @Nullable
    ColumnBatch finish(int rows) {
        if (overflowed) {
            return null;
        }
        if (all.rows != rows) {
            throw new DredgeException(
                    ErrorCode.CHECK_FAILED, "A column has %d rows instead of %d".formatted(all.rows, rows));
        }
        return all;
    }
}
