package io.dredge.core.erasure;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a search found among the files that a table's metadata reaches. It holds paths and values: seal it.
 *
 * @param traces the metadata itself holds an identifier, apart from what it says of the matched files
 * @param current matches in the files of the main branch's current version
 * @param stored matches in the files of every retained version
 * @param linked for each identity's number, the identities that share a linked row with it
 * @param linkedRows for each identity's number, the linked cells of its rows in the main branch's current files
 * @param losses what an erasure would take from the table, other than the person
 * @param obstacle why the matched files cannot be rewritten safely, if there is a reason
 */
public record SearchResult(
        Coverage coverage,
        List<MatchedFile> holders,
        boolean traces,
        Matches current,
        Matches stored,
        Map<Integer, Set<Identity>> linked,
        Map<Integer, Set<Set<Cell>>> linkedRows,
        List<String> losses,
        @Nullable String obstacle) {

    /** An identity that is linked to more others than this is never followed, so collecting stops there. */
    public static final int MOST_LINKED = 10_000;

    /**
     * What was searched.
     *
     * @param state equals {@link Erasable#state} until the table changes
     * @param mark a later search can skip the files that were added up to here
     * @param filesRuledOut those of the files that were not read, because their filters show that they hold nobody
     */
    public record Coverage(String state, long mark, List<String> versions, long files, Long filesRuledOut) {
        public Coverage {
            // An earlier release stored none.
            filesRuledOut = Objects.requireNonNullElse(filesRuledOut, 0L);
        }

        public Coverage(String state, long mark, List<String> versions, long files) {
            this(state, mark, versions, files, 0L);
        }

        public Coverage plusFiles(long more, long ruledOut) {
            return new Coverage(state, mark, versions, files + more, filesRuledOut + ruledOut);
        }
    }

    /** @param byIdentity how many of the rows each identity's number matched */
    public record Matches(long rows, Map<Integer, Long> byIdentity) {}

    /** @param column its id */
    public record Cell(String column, Identity identity) {}

    public boolean foundAnyone() {
        return traces || !holders.isEmpty();
    }
}
