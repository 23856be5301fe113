package io.dredge.core.erasure;

/**
 * How much of a table a search reads.
 *
 * @param mark where a search of {@link Extent#ADDED} files starts
 */
public record SearchScope(Extent extent, long mark) {
    public static final SearchScope PRUNED = new SearchScope(Extent.PRUNED, 0);
    public static final SearchScope THOROUGH = new SearchScope(Extent.THOROUGH, 0);

    public enum Extent {
        /** Every retained version, without the files whose statistics soundly rule a match out. */
        PRUNED,
        /** Everything that the metadata reaches, earlier metadata included. */
        THOROUGH,
        /** The files that were added after an earlier search. */
        ADDED
    }

    /** @param mark the {@link SearchResult.Coverage#mark} of an earlier search */
    public static SearchScope since(long mark) {
        return new SearchScope(Extent.ADDED, mark);
    }

    public boolean trustsStatistics() {
        return extent == Extent.PRUNED;
    }

    public boolean coversAllFiles() {
        return extent != Extent.ADDED;
    }
}
