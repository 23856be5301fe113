package io.dredge.rewrite.column;

import io.dredge.rewrite.encoding.Bytes;
import io.dredge.rewrite.encoding.Values;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The dictionary of an output chunk: gives each distinct value an id, in the order they first come. */
public final class DictionaryBuilder {
    private static final long MIX = 0x9e3779b97f4a7c15L;
    private static final int SHORT = 7;

    private final Values values;
    private final int limit;
    /** Whether every value fits its tag, as numbers do. */
    private final boolean narrow;
    // An open-addressed table. A tag is a short value itself, or a long value's hash; an id of zero marks a free slot.
    private long[] tags = new long[256];
    private int[] idsPlusOne = new int[256];
    private int shift = Long.SIZE - 8;

    private @Nullable Dictionary source;
    /** The id here of each entry of the source, or -1. */
    private int[] translation = {};

    private boolean translatedAll;

    public DictionaryBuilder(int width, int limit) {
        this.values = new Values(width);
        this.limit = limit;
        this.narrow = width != Values.VARIABLE && width <= Long.BYTES;
    }

    public Values values() {
        return values;
    }

    /** The bytes that may still be added; negative once it has overflowed. */
    public int room() {
        return limit - values.size();
    }

    /**
     * Writes the ids of a batch's values.
     *
     * @param wholesale whether the batch's dictionary may be taken over at once, sparing a test for each value
     */
    public void encode(Batch batch, int from, int to, int[] out, int at, boolean wholesale) {
        Dictionary dictionary = batch.dictionary;
        if (dictionary == null) {
            for (int i = from; i < to; i++) {
                out[at + i - from] = idOf(batch.values, i);
            }
            return;
        }
        Values entries = dictionary.values();
        if (dictionary != source) {
            source = dictionary;
            translation = Bytes.grow(translation, entries.count());
            translatedAll = wholesale && dictionary.clean() && entries.size() <= room();
            for (int i = 0; i < entries.count(); i++) {
                translation[i] = translatedAll ? idOf(entries, i) : -1;
            }
        }
        if (translatedAll) {
            translate(batch.ids, from, to, out, at - from);
        } else {
            translateUsed(entries, batch.ids, from, to, out, at - from);
        }
    }

    /** Lets go of what it keeps about the last batch's dictionary. */
    public void forgetSource() {
        source = null;
        translation = new int[0];
    }

    private void translate(int[] ids, int from, int to, int[] out, int shiftBy) {
        int[] table = translation;
        for (int i = from; i < to; i++) {
            out[i + shiftBy] = table[ids[i]];
        }
    }

    /** Adds an entry only when a value uses it, so that nothing is left of removed rows. */
    private void translateUsed(Values entries, int[] ids, int from, int to, int[] out, int shiftBy) {
        int[] table = translation;
        for (int i = from; i < to; i++) {
            int id = table[ids[i]];
            if (id < 0) {
                id = table[ids[i]] = idOf(entries, ids[i]);
            }
            out[i + shiftBy] = id;
        }
    }

    private int idOf(Values from, int index) {
        byte[] data = from.data();
        int offset = from.offset(index);
        int length = from.length(index);
        boolean whole = narrow || length <= SHORT;
        long tag = whole
                ? Bytes.word(data, offset, length) | (narrow ? 0 : (long) length << 56)
                : hash(data, offset, length) | Long.MIN_VALUE;
        for (int slot = slotOf(tag); ; slot = (slot + 1) & (tags.length - 1)) {
            int id = idsPlusOne[slot] - 1;
            if (id < 0) {
                return add(from, index, tag, slot);
            }
            if (tags[slot] == tag && (whole || holds(id, data, offset, length))) {
                return id;
            }
        }
    }

    private int slotOf(long tag) {
        return (int) ((tag ^ tag >>> 32) * MIX >>> shift);
    }

    private static long hash(byte[] data, int offset, int length) {
        long hash = length;
        int last = offset + length - Long.BYTES;
        for (int at = offset; at < last; at += Long.BYTES) {
            hash = Long.rotateLeft((hash ^ Bytes.getLong(data, at)) * MIX, 29);
        }
        return Long.rotateLeft((hash ^ Bytes.getLong(data, last)) * MIX, 29);
    }

    private boolean holds(int id, byte[] data, int offset, int length) {
        int mine = values.offset(id);
        return Arrays.equals(values.data(), mine, mine + values.length(id), data, offset, offset + length);
    }

    private int add(Values from, int index, long tag, int slot) {
        values.add(from, index);
        tags[slot] = tag;
        idsPlusOne[slot] = values.count();
        // A small table is kept sparse: it stays in the cache, and a second probe is a mispredicted branch.
        if (values.count() * (tags.length < 1 << 16 ? 8 : 2) > tags.length) {
            grow();
        }
        return values.count() - 1;
    }

    private void grow() {
        long[] oldTags = tags;
        int[] oldIds = idsPlusOne;
        tags = new long[2 * oldTags.length];
        idsPlusOne = new int[tags.length];
        shift--;
        for (int old = 0; old < oldTags.length; old++) {
            if (oldIds[old] != 0) {
                int slot = slotOf(oldTags[old]);
                while (idsPlusOne[slot] != 0) {
                    slot = (slot + 1) & (tags.length - 1);
                }
                tags[slot] = oldTags[old];
                idsPlusOne[slot] = oldIds[old];
            }
        }
    }
}
