package io.dredge.rewrite.column;

import io.dredge.rewrite.encoding.Bytes;
import io.dredge.rewrite.encoding.PlainValues;
import java.util.Arrays;

/** Finds the bounds of pages of ids into one growing dictionary, while looking at as few of its entries as it can. */
final class IdPageBounds {
    private final ValueOrder order;
    private byte[] used = {};
    private int[] candidates = {};

    /** For each entry, the four bytes after those that all entries share. A lower key means a lower entry. */
    private int[] keys = {};

    private int keyed;
    private int shared = Integer.MAX_VALUE;

    IdPageBounds(ValueOrder order) {
        this.order = order;
    }

    ValueBounds of(PlainValues entries, int[] ids, int count) {
        candidates = Bytes.grow(candidates, count);
        if (order == ValueOrder.BYTES && entries.count() > count / 16) {
            return ValueBounds.of(order, entries, candidates, pickOutermost(entries, ids, count));
        }
        if (entries.count() < count) {
            ValueBounds bounds = ValueBounds.of(order, entries, candidates, pickDistinct(entries, ids, count));
            if (bounds.nans() == 0) {
                return bounds;
            }
        }
        return ValueBounds.of(order, entries, ids, count);
    }

    /** Marking the entries in use costs a store for each value, far less than comparing them all. */
    private int pickDistinct(PlainValues entries, int[] ids, int count) {
        byte[] marks = used = Bytes.grow(used, entries.count());
        for (int i = 0; i < count; i++) {
            marks[ids[i]] = 1;
        }
        int picked = 0;
        for (int id = 0; id < entries.count(); id++) {
            candidates[picked] = id;
            picked += marks[id];
            marks[id] = 0;
        }
        return picked;
    }

    /** Picks the ids with the lowest and the highest key. The keys stay in the cache, where the entries would not. */
    private int pickOutermost(PlainValues entries, int[] ids, int count) {
        addKeys(entries);
        int[] all = keys;
        int[] picks = candidates;
        int lowest = Integer.MAX_VALUE;
        int highest = Integer.MIN_VALUE;
        for (int i = 0; i < count; i++) {
            int key = picks[i] = all[ids[i]];
            lowest = Math.min(lowest, key);
            highest = Math.max(highest, key);
        }
        int picked = 0;
        int previous = -1;
        for (int i = 0; i < count; i++) {
            if ((picks[i] == lowest || picks[i] == highest) && ids[i] != previous) {
                previous = picks[picked++] = ids[i];
            }
        }
        return picked;
    }

    private void addKeys(PlainValues entries) {
        byte[] data = entries.data();
        int first = entries.offset(0);
        int before = shared;
        for (int id = keyed; id < entries.count() && shared > 0; id++) {
            int offset = entries.offset(id);
            shared = Math.min(shared, entries.length(id));
            if (!Bytes.equal(data, first, data, offset, shared)) {
                shared = Arrays.mismatch(data, first, first + shared, data, offset, offset + shared);
            }
        }
        keys = Bytes.grow(keys, entries.count());
        for (int id = shared == before ? keyed : 0; id < entries.count(); id++) {
            keys[id] = (int) (Bytes.prefix(data, entries.offset(id) + shared, entries.length(id) - shared) >> 32);
        }
        keyed = entries.count();
    }
}
