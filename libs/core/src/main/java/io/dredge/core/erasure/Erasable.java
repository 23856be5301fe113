package io.dredge.core.erasure;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What erasure needs of a table. Nothing here deletes a file.
 *
 * <p>An erasure searches, rewrites each matched file, commits, waits, drops history if it must, destroys the retired
 * files, and then searches thoroughly and inspects every unreferenced file. It starts again while that finds anyone. A
 * format that cannot rewrite its history says what will go in {@link SearchResult#losses}.
 */
public interface Erasable {

    /** Makes no storage call. */
    List<LeafColumn> columns();

    /** Makes no storage call. */
    default TableSearch openSearch(IdentitySearch search, SearchScope scope) {
        return new TableSearch() {
            @Override
            public SearchPlan plan(long groupBytes) {
                return new SearchPlan(
                        new SearchPlan.Summary(new SearchResult.Coverage("", 0, List.of(), 0), 0, 0, 0), List.of());
            }

            @Override
            public SearchPlan.GroupResult scan(SearchPlan.Group group) {
                throw new IllegalArgumentException("The plan has no groups");
            }

            @Override
            public SearchResult join(SearchPlan.Summary plan, List<SearchPlan.GroupResult> results) {
                return switch (scope.extent()) {
                    case PRUNED -> search(search);
                    case THOROUGH -> searchThoroughly(search);
                    case ADDED -> searchSince(search, scope.mark());
                };
            }
        };
    }

    /** Searches every retained version, skipping only files whose statistics soundly rule a match out. */
    SearchResult search(IdentitySearch search);

    /** Searches everything that the metadata reaches, earlier metadata included, and trusts no statistics. */
    SearchResult searchThoroughly(IdentitySearch search);

    /** Searches the files that were added after an earlier search's {@link SearchResult.Coverage#mark}. */
    SearchResult searchSince(IdentitySearch search, long mark);

    /**
     * The files that the table reaches now and that erasing what was found will leave unreachable, or overwrite. It
     * changes nothing.
     */
    Set<String> filesToRetire(IdentitySearch search, SearchResult findings);

    /**
     * Comes before the rewrites, in a format whose files cannot be written until their commit has been announced.
     *
     * @return the same files, as {@link #rewrite} needs them
     */
    default List<MatchedFile> start(IdentitySearch search, List<MatchedFile> matchedFiles) {
        return matchedFiles;
    }

    /** Takes back what {@link #start} has announced, unless it has been committed. */
    default void withdraw() {}

    ReplacementFile rewrite(IdentitySearch search, MatchedFile matchedFile);

    /**
     * Takes the person out of every version that will be kept. It can be repeated, and is called with no replacement
     * when a search found only traces, or only matched files that are history.
     *
     * @param mark of the search that found the matched files, so that files added since can be dealt with too
     * @param retiring is given the files that the commit leaves unreachable, before it is made
     * @return the replacements that took effect. The others' matched files had already left the table.
     */
    List<ReplacementFile> commit(
            IdentitySearch search, long mark, List<ReplacementFile> replacements, Consumer<Set<String>> retiring);

    /**
     * How long lagging consumers get between the commit and {@link #dropHistory}.
     *
     * @param configured takes the place of the format's default
     */
    default Duration historyGrace(Optional<Duration> configured) {
        return Duration.ZERO;
    }

    /** Drops the earlier versions that hold the person, where the commit could not rewrite them. It can be repeated. */
    default void dropHistory(IdentitySearch search, Consumer<Set<String>> retiring) {}

    /**
     * Follows {@link #dropHistory} once the retired files are gone, for a format that records that. It can be repeated.
     */
    default void settleHistory(IdentitySearch search) {}

    /**
     * Decodes an unreferenced file, or judges it by its path alone if its size is zero. A failure of storage is thrown,
     * and never taken for an undecodable file.
     */
    InspectionVerdict inspect(IdentitySearch search, UnreferencedFile unreferenced);

    /**
     * Picks, from files that the table does not reach, those that no writer can commit any more. It changes nothing.
     */
    Set<String> uncommittable(Collection<String> locations);

    /**
     * Ends the unfinished writes that made these files, in a format that records such. Their writers are known to be
     * dead.
     */
    default void abortWrites(Collection<String> locations) {}

    /**
     * Comes before unreferenced files are destroyed. Where the table's commits can be refused, one that names these
     * files will be, so that a writer who was wrongly taken for dead fails and the table stays readable.
     *
     * @return false if they must stay: one has been committed meanwhile, or its writer shows that it is alive
     */
    boolean retire(Collection<String> locations);
}
