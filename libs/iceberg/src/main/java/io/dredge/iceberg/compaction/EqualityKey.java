package io.dredge.iceberg.compaction;

import io.dredge.rewrite.encoding.Bytes;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;

/**
 * One row's values in an equality delete's columns, as words that are equal only if the values are: a bit for each
 * null, then each number, or each string's length and bytes. It is filled again for every row.
 */
final class EqualityKey {
    private final int nullWords;
    private long[] words;
    private int length;

    EqualityKey(int columns) {
        nullWords = (columns + Long.SIZE - 1) / Long.SIZE;
        words = new long[nullWords + columns];
    }

    void clear() {
        for (length = 0; length < nullWords; length++) {
            words[length] = 0;
        }
    }

    void addNull(int column) {
        words[column / Long.SIZE] |= 1L << column;
    }

    void add(long number) {
        if (length == words.length) {
            words = Arrays.copyOf(words, 2 * length);
        }
        words[length++] = number;
    }

    void add(byte[] bytes, int offset, int count) {
        add(count);
        int end = offset + count;
        int at = offset;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            add(Bytes.getLong(bytes, at));
        }
        if (at < end) {
            long tail = 0;
            for (; at < end; at++) {
                tail = tail << Byte.SIZE | (bytes[at] & 0xff);
            }
            add(tail);
        }
    }

    long[] words() {
        return words;
    }

    int length() {
        return length;
    }

    long hash() {
        long hash = 0;
        for (int i = 0; i < length; i++) {
            hash = HashCommon.mix(hash ^ words[i]);
        }
        return HashCommon.mix(hash);
    }
}
