package io.dredge.core.erasure;

import io.dredge.core.erasure.SearchResult.Matches;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Adds up what a search finds, file by file. Safe for many threads. */
public final class SearchResultCollector {
    private final List<MatchedFile> matchedFiles = new ArrayList<>();
    private final Map<Integer, Long> current = new HashMap<>();
    private final Map<Integer, Long> stored = new HashMap<>();
    private final Map<Integer, Set<Identity>> linked = new HashMap<>();
    private final Map<Integer, Set<Set<SearchResult.Cell>>> linkedRows = new HashMap<>();
    private long currentRows;
    private long storedRows;

    /** Counts a data file's rows, whether or not it is searched, and those that each identity's number matched. */
    public synchronized void count(long rows, boolean isCurrent, Map<Integer, Long> matched) {
        storedRows += rows;
        matched.forEach((identity, count) -> stored.merge(identity, count, Long::sum));
        if (isCurrent) {
            currentRows += rows;
            matched.forEach((identity, count) -> current.merge(identity, count, Long::sum));
        }
    }

    public synchronized void add(MatchedFile matchedFile) {
        matchedFiles.add(matchedFile);
    }

    /** Notes that one row holds the identity and these cells. */
    public synchronized void link(int identity, Set<SearchResult.Cell> row, boolean isCurrent) {
        row.forEach(cell -> addWithinLimit(linked, identity, cell.identity()));
        if (isCurrent) {
            addWithinLimit(linkedRows, identity, Set.copyOf(row));
        }
    }

    /** Adds what another collector's {@link #linkedRows} gave. */
    public synchronized void addLinkedRows(Map<Integer, Set<Set<SearchResult.Cell>>> rows) {
        rows.forEach((identity, some) -> some.forEach(row -> link(identity, row, true)));
    }

    public synchronized void addAll(SearchResult group) {
        matchedFiles.addAll(group.holders());
        currentRows += group.current().rows();
        group.current().byIdentity().forEach((identity, count) -> current.merge(identity, count, Long::sum));
        count(group.stored().rows(), false, group.stored().byIdentity());
        group.linked().forEach((identity, others) -> others.forEach(other -> addWithinLimit(linked, identity, other)));
        addLinkedRows(group.linkedRows());
    }

    private static <T> void addWithinLimit(Map<Integer, Set<T>> links, int identity, T other) {
        Set<T> others = links.computeIfAbsent(identity, key -> new HashSet<>());
        if (others.size() <= SearchResult.MOST_LINKED) {
            others.add(other);
        }
    }

    public synchronized List<MatchedFile> holders() {
        return matchedFiles.stream()
                .sorted(Comparator.comparing(MatchedFile::location))
                .toList();
    }

    public synchronized Map<Integer, Long> rowsByIdentity() {
        return Map.copyOf(stored);
    }

    /** As {@link SearchResult#linkedRows}. */
    public synchronized Map<Integer, Set<Set<SearchResult.Cell>>> linkedRows() {
        return Map.copyOf(linkedRows);
    }

    /** What was found in files alone. */
    public SearchResult findings(SearchResult.Coverage coverage) {
        return findings(coverage, false, List.of(), null);
    }

    public synchronized SearchResult findings(
            SearchResult.Coverage coverage, boolean traces, List<String> losses, @Nullable String obstacle) {
        return new SearchResult(
                coverage,
                holders(),
                traces,
                new Matches(currentRows, current),
                new Matches(storedRows, stored),
                linked,
                linkedRows,
                losses,
                obstacle);
    }
}
