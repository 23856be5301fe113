package io.dredge.core.erasure;

/**
 * How much of a table a search reads.
 *
 * @param trustsStatistics it leaves out the files whose statistics soundly rule a match out
 * @param coversAllFiles it reads every retained version, and not only the files that were added after the mark
 */
public record SearchScope(boolean trustsStatistics, boolean coversAllFiles, long mark) {
    public static final SearchScope PRUNED = new SearchScope(true, true, 0);
    /** Everything that the metadata reaches, earlier metadata included. */
    public static final SearchScope THOROUGH = new SearchScope(false, true, 0);

    /** @param mark the {@link SearchResult.Coverage#mark} of an earlier search */
    public static SearchScope since(long mark) {
        return new SearchScope(false, false, mark);
    }
}
