package io.dredge.rewrite.column;

/**
 * Decides whether a page of dictionary ids is worth handing to the compressor. Evenly spread ids are as small as they
 * get once they are packed, and finding that out anew for each page would take a quarter of a merge.
 */
final class IdPagePolicy {
    /** A page that shrinks by less than this part of its size has gained nothing. */
    private static final int LEAST_GAIN = 50;

    private static final int LONGEST_BACKOFF = 16;

    private int backoff;
    private int skipsLeft;
    private int triedSize;

    /** A page of another size holds other data, whatever the last one did. */
    boolean shouldTry(int size) {
        return skipsLeft-- <= 0 || Math.abs(size - triedSize) > triedSize / 16;
    }

    void tried(int size, int compressedSize) {
        boolean gained = size - compressedSize > size / LEAST_GAIN;
        backoff = gained ? 0 : Math.min(LONGEST_BACKOFF, 2 * backoff + 1);
        skipsLeft = backoff;
        triedSize = size;
    }
}
