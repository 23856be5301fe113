package io.dredge.tables.erasure;

import io.dredge.core.erasure.SearchPlan;
import io.dredge.core.erasure.SearchPlan.Group;
import io.dredge.core.erasure.SearchPlan.GroupResult;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SearchResult.Coverage;
import io.dredge.core.erasure.SearchResultCollector;
import io.dredge.core.erasure.TableSearch;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Cuts a search into groups of files, and adds up their results. A format lists its files, scans those of one group,
 * and searches its own metadata.
 *
 * @param <F> a record of all that a scan must know of a file, since the worker's table may no longer list it
 */
public abstract class GroupedSearch<F> implements TableSearch {
    /** The obstacle in a table whose new files would again lie in a folder that is named after the person. */
    protected static final String UNDECLARED_PARTITION =
            "A partition column that is not declared as an identity holds the person. Declare it";

    /** @param count how many files the record stands for, which must be scanned together */
    public record Entry<F>(F file, long bytes, int count) {}

    private final Class<F> type;

    protected GroupedSearch(Class<F> type) {
        this.type = type;
    }

    /**
     * Lists the files in scope, and says which state of the table they are of.
     *
     * @param ruledOut counts the rows of the files that need not be opened, as the metadata shows that they hold nobody.
     *     The coverage counts only those files.
     */
    protected abstract Coverage list(Consumer<Entry<F>> toScan, SearchResultCollector ruledOut);

    /** Returns how many files it searched. It fails if one is gone, unless no reader of the table can miss that. */
    protected abstract long scan(List<F> files, SearchResultCollector results);

    /** Searches the table's metadata, and says what erasing the matched files would cost. */
    protected abstract SearchResult conclude(SearchResultCollector results, Coverage coverage);

    @Override
    public final SearchPlan plan(long groupBytes) {
        SearchGroups<F> packer = new SearchGroups<>(groupBytes);
        SearchResultCollector ruledOut = new SearchResultCollector();
        Coverage coverage = list(packer::add, ruledOut);
        List<Group> groups = packer.finish();
        return new SearchPlan(new SearchPlan.Summary(groups.size(), ruledOut.findings(coverage)), groups);
    }

    @Override
    public final GroupResult scan(Group group) {
        SearchResultCollector results = new SearchResultCollector();
        long files = scan(SearchGroups.unpack(group, type), results);
        return new GroupResult(group.index(), results.findings(new Coverage("", 0, List.of(), files)));
    }

    @Override
    public final SearchResult join(SearchPlan.Summary plan, List<GroupResult> parts) {
        List<Integer> scanned = parts.stream().map(GroupResult::index).sorted().toList();
        if (!scanned.equals(IntStream.range(0, plan.groups()).boxed().toList())) {
            throw new DredgeException(
                    ErrorCode.CHECK_FAILED,
                    "A search of " + plan.groups() + " groups of files lacks one result for each: it has " + scanned);
        }
        SearchResultCollector results = new SearchResultCollector();
        results.addAll(plan.ruledOut());
        Coverage listed = plan.coverage();
        long files = listed.files();
        for (GroupResult part : parts) {
            results.addAll(part.found());
            files += part.found().coverage().files();
        }
        return conclude(results, new Coverage(listed.state(), listed.mark(), listed.versions(), files));
    }
}
