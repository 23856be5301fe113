package io.dredge.tables.erasure;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.erasure.SearchPlan;
import io.dredge.core.erasure.SearchPlan.Group;
import io.dredge.core.erasure.SearchPlan.GroupResult;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SearchResult.Coverage;
import io.dredge.core.erasure.SearchResultCollector;
import io.dredge.core.erasure.StoredFilters;
import io.dredge.core.erasure.TableSearch;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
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

    /** A scan reads only some columns, and those in pieces, so the memory that it needs stops growing with its file. */
    private static final long MOST_WEIGHT_OF_A_SCAN = 2 << 20;

    private static final int CANDIDATES_AT_ONCE = 2_000;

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

    /** Scans many small files at once, since they mostly wait for storage, and fewer of those that fill buffers. */
    protected static <T> void forEachFile(List<T> files, ToLongFunction<T> bytes, Consumer<T> scan) {
        ParallelCalls.forEachRead(files, file -> Math.min(bytes.applyAsLong(file) / 4, MOST_WEIGHT_OF_A_SCAN), scan);
    }

    /** Tells the identity filters what a scan depends on. Where it is empty, every file is read. */
    protected Optional<FilterableFiles<F>> filterable() {
        return Optional.empty();
    }

    /**
     * Scans those of the files that their filters do not rule out, and takes no sample of the others. Each call lists
     * the table's folders, so a search makes only one.
     *
     * @param entries gives the files to its argument
     */
    protected final void scanCandidates(Consumer<Consumer<Entry<F>>> entries, SearchResultCollector results) {
        List<F> candidates = new ArrayList<>();
        Consumer<Entry<F>> toScan = entry -> {
            candidates.add(entry.file());
            if (candidates.size() == CANDIDATES_AT_ONCE) {
                scan(candidates, results);
                candidates.clear();
            }
        };
        Optional<FilterCheck<F>> check = filterable().flatMap(files -> FilterCheck.open(files, toScan, results));
        entries.accept(check.isPresent() ? check.get()::add : toScan);
        check.ifPresent(FilterCheck::finish);
        scan(candidates, results);
    }

    @Override
    public final FilterUpdate updateFilters(StoredFilters filters) {
        FilterBuild<F> build = new FilterBuild<>(filterable().orElseThrow(), filters);
        list(build::add, new SearchResultCollector());
        return build.finish();
    }

    @Override
    public final SearchPlan plan(long groupBytes) {
        return planWithFilters(groupBytes).orElseGet(() -> planWithoutFilters(groupBytes));
    }

    /** Empty if the table has no filters, or the sample shows that they cannot be trusted. */
    private Optional<SearchPlan> planWithFilters(long groupBytes) {
        SearchGroups<F> packer = new SearchGroups<>(groupBytes);
        SearchResultCollector ruledOut = new SearchResultCollector();
        FilterCheck<F> check = filterable()
                .flatMap(files -> FilterCheck.open(files, packer::add, ruledOut))
                .orElse(null);
        if (check == null) {
            return Optional.empty();
        }
        Coverage listed = list(check::add, ruledOut);
        long filtered = check.finish();
        long sampled = 0;
        if (check.isThorough()) {
            check.removeUnclaimed();
            SearchResultCollector sample = new SearchResultCollector();
            sampled = scan(check.sample(), sample);
            if (!sample.holders().isEmpty()) {
                check.distrust();
                return Optional.empty();
            }
        }
        return Optional.of(planOf(packer, ruledOut.findings(listed.plusFiles(filtered, filtered - sampled))));
    }

    private SearchPlan planWithoutFilters(long groupBytes) {
        SearchGroups<F> packer = new SearchGroups<>(groupBytes);
        SearchResultCollector ruledOut = new SearchResultCollector();
        Coverage coverage = list(packer::add, ruledOut);
        return planOf(packer, ruledOut.findings(coverage));
    }

    private static SearchPlan planOf(SearchGroups<?> packer, SearchResult ruledOut) {
        List<Group> groups = packer.finish();
        return new SearchPlan(new SearchPlan.Summary(groups.size(), ruledOut), groups);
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
        long files = 0;
        for (GroupResult part : parts) {
            results.addAll(part.found());
            files += part.found().coverage().files();
        }
        return conclude(results, plan.coverage().plusFiles(files, 0));
    }
}
