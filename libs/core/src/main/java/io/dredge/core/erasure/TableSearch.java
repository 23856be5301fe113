package io.dredge.core.erasure;

import java.util.List;

/**
 * One search of one table, in three steps that can run on different workers. Each worker opens the search for itself,
 * with the same identities in the same order, and its table may have been loaded later than the plan's. Steps that run
 * on the same object read the table's metadata only once.
 */
public interface TableSearch {
    /** A search reads a few columns of each file, so a group of this size takes seconds. */
    long GROUP_BYTES = 2L << 30;

    /** @param unreadable the files that have no filter because they could not be scanned */
    record FilterUpdate(long built, long unreadable) {}

    /**
     * Lists the files to read. A table with fewer bytes and few files gets at most one group. It opens no file, except
     * that a thorough search reads a sample of those that filters rule out.
     */
    SearchPlan plan(long groupBytes);

    /** Fails with {@code FILE_NOT_FOUND} if a file that the plan's version needs has gone. Plan again then. */
    SearchPlan.GroupResult scan(SearchPlan.Group group);

    /**
     * Adds up the results, of which every group must have exactly one, and searches the table's metadata. The coverage
     * is the plan's, so a search {@linkplain SearchScope#since since its mark} finds what was added in between.
     */
    SearchResult join(SearchPlan.Summary plan, List<SearchPlan.GroupResult> results);

    /** See {@link Erasable#updateFilters}. It takes the place of all three steps. */
    FilterUpdate updateFilters(StoredFilters filters);

    /** Does all that follows the plan, on this worker. */
    default SearchResult complete(SearchPlan plan) {
        return join(plan.summary(), plan.groups().stream().map(this::scan).toList());
    }
}
