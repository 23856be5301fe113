package io.dredge.tables.erasure;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MappingIterator;
import io.dredge.core.erasure.SearchPlan;
import io.dredge.core.erasure.SearchPlan.Group;
import io.dredge.core.erasure.SearchPlan.GroupResult;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SearchResult.Coverage;
import io.dredge.core.erasure.SearchResultCollector;
import io.dredge.core.erasure.TableSearch;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.tables.StepJson;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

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

    /** Opening a file takes about as long as searching one of this size, so many small files also fill a group. */
    private static final long LEAST_FILE_WEIGHT = 1 << 20;

    /** A larger table gets larger groups, since a job stores and tracks each one. */
    private static final int MOST_GROUPS = 1000;

    /** @param count how many files the record stands for, which must be scanned together */
    public record Entry<F>(F file, long bytes, int count) {
        long weight() {
            return Math.max(bytes, count * LEAST_FILE_WEIGHT);
        }
    }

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
    protected abstract Coverage list(List<Entry<F>> toScan, SearchResultCollector ruledOut);

    /** Returns how many files it searched. It fails if one is gone, unless no reader of the table can miss that. */
    protected abstract long scan(List<F> files, SearchResultCollector results);

    /** Searches the table's metadata, and says what erasing the matched files would cost. */
    protected abstract SearchResult conclude(SearchResultCollector results, Coverage coverage);

    @Override
    public final SearchPlan plan(long groupBytes) {
        List<Entry<F>> entries = new ArrayList<>();
        SearchResultCollector ruledOut = new SearchResultCollector();
        Coverage coverage = list(entries, ruledOut);
        long full =
                Math.max(groupBytes, entries.stream().mapToLong(Entry::weight).sum() / MOST_GROUPS + 1);
        List<Group> groups = new ArrayList<>();
        for (int start = 0, end = 0; start < entries.size(); start = end) {
            for (long weight = 0; weight < full && end < entries.size(); end++) {
                weight += entries.get(end).weight();
            }
            groups.add(pack(groups.size(), entries.subList(start, end)));
        }
        return new SearchPlan(new SearchPlan.Summary(groups.size(), ruledOut.findings(coverage)), groups);
    }

    @Override
    public final GroupResult scan(Group group) {
        SearchResultCollector results = new SearchResultCollector();
        long files = scan(unpack(group.content()), results);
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

    private Group pack(int index, List<Entry<F>> entries) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        try (OutputStream compressed = new GZIPOutputStream(content)) {
            StepJson.MAPPER.writeValue(
                    compressed, entries.stream().map(Entry::file).toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Group(
                index,
                entries.stream().mapToLong(Entry::bytes).sum(),
                entries.stream().mapToInt(Entry::count).sum(),
                content.toByteArray());
    }

    private List<F> unpack(byte[] content) {
        try (InputStream json = new GZIPInputStream(new ByteArrayInputStream(content));
                // A method such as isData() is written as a property, although it is not a component.
                MappingIterator<F> files = StepJson.MAPPER
                        .readerFor(type)
                        .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                        .readValues(json)) {
            return files.readAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
