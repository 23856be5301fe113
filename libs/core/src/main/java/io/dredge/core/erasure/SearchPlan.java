package io.dredge.core.erasure;

import io.dredge.core.erasure.SearchResult.Cell;
import io.dredge.core.erasure.SearchResult.Coverage;
import io.dredge.core.erasure.SearchResult.Matches;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The files that a search has to read, in groups that different workers can scan. */
public record SearchPlan(Summary summary, List<Group> groups) {
    /**
     * What joining the groups' results needs of the plan. It names no data file and no person.
     *
     * @param coverage its count of files is of those that statistics ruled out
     * @param ruledOut counts the rows of those files
     */
    public record Summary(Coverage coverage, int groups, GroupResult ruledOut) {}

    /**
     * It holds paths and partition values, so seal it.
     *
     * @param bytes the size of its files
     * @param content the list of its files, compressed
     */
    public record Group(int index, long bytes, int files, byte[] content) {}

    /**
     * One group's part of a {@link SearchResult}. It holds paths and values, so seal it.
     *
     * @param files how many were searched
     */
    public record GroupResult(
            int index,
            long files,
            List<MatchedFile> matchedFiles,
            Matches current,
            Matches stored,
            Map<Integer, Set<Identity>> linked,
            Map<Integer, Set<Set<Cell>>> linkedRows) {}
}
