package io.dredge.core.erasure;

import io.dredge.core.erasure.SearchResult.Coverage;
import java.util.List;

/** The files that a search has to read, in groups that different workers can scan. */
public record SearchPlan(Summary summary, List<Group> groups) {
    /**
     * What joining the groups' results needs of the plan. It names no data file and no person.
     *
     * @param ruledOut counts the files that statistics or filters ruled out, and their rows
     */
    public record Summary(int groups, SearchResult ruledOut) {
        public Coverage coverage() {
            return ruledOut.coverage();
        }
    }

    /**
     * It holds paths and partition values, so seal it.
     *
     * @param bytes the size of its files
     * @param content the list of its files, compressed
     */
    public record Group(int index, long bytes, int files, byte[] content) {}

    /** @param found in one group's files. Its coverage only counts those that were searched. */
    public record GroupResult(int index, SearchResult found) {}
}
