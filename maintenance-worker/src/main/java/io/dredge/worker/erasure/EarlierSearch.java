package io.dredge.worker.erasure;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.state.TableFinding;
import io.dredge.core.erasure.state.TableReport;
import io.dredge.core.erasure.state.WithdrawnFindings;
import io.dredge.store.Json;
import io.dredge.store.erasure.BatchTable;
import io.dredge.store.erasure.ErasureRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a request found in a table before it left its batch to wait for a confirmation. It is stored as the request's
 * report, with one more field.
 *
 * @param scope an earlier release stored none
 */
record EarlierSearch(
        @JsonUnwrapped TableReport report, @Nullable Scope scope) {

    /** @param findings a request can wait more than once, and under several declarations */
    record Scope(UUID table, List<TableFinding> findings) {}

    /** The report of a request that is to wait for its confirmation, or to be searched for again. */
    static String write(ErasureRequest waiting, List<BatchTable> tables) {
        UUID request = waiting.id();
        List<EarlierSearch> earlier = Json.list(waiting.report(), EarlierSearch.class);
        List<EarlierSearch> searches = new ArrayList<>(gone(tables, earlier));
        for (BatchTable table : tables) {
            List<TableFinding> findings = Stream.concat(
                            findingsIn(table, earlier), table.erasure().findingsOf(request).stream())
                    .distinct()
                    .toList();
            searches.add(new EarlierSearch(TableReport.of(table.erasure(), request), new Scope(table.key(), findings)));
        }
        return Json.write(searches);
    }

    /** The request's reports, which also state what it found under declarations that were given up while it waited. */
    static List<TableReport> reports(ErasureRequest completed, List<BatchTable> tables) {
        UUID request = completed.id();
        Set<String> types = Set.copyOf(completed.types());
        List<EarlierSearch> earlier = Json.list(completed.report(), EarlierSearch.class);
        // A link leads to the person's rows in other tables too.
        Set<String> unlinked = earlier.stream()
                .flatMap(search -> search.unlinkedTypes(tables, types))
                .collect(Collectors.toSet());
        List<TableReport> reports = new ArrayList<>();
        for (BatchTable table : tables) {
            TableFinding later = table.erasure().findingOf(request);
            // Under the same declarations, finding less only means that versions have expired or a link was skipped.
            List<TableFinding> left = findingsIn(table, earlier)
                    .filter(finding -> finding.declaration().declaresAny(unlinked)
                            || !WithdrawnFindings.covers(later.declaration(), finding.declaration(), types))
                    .filter(finding -> finding.leftBy(later).isPresent())
                    .toList();
            reports.add(TableReport.of(table.erasure(), request, left));
        }
        gone(tables, earlier).forEach(search -> reports.add(search.report.withdrawn()));
        return reports;
    }

    /** The searches that found the person in a table which the request no longer reaches. */
    private static List<EarlierSearch> gone(List<BatchTable> tables, List<EarlierSearch> earlier) {
        return earlier.stream()
                .filter(search -> search.report.found().files() > 0
                        || search.findings().findAny().isPresent())
                .filter(search -> tables.stream().noneMatch(search::isOf))
                .toList();
    }

    private static Stream<TableFinding> findingsIn(BatchTable table, List<EarlierSearch> earlier) {
        return earlier.stream().filter(search -> search.isOf(table)).flatMap(EarlierSearch::findings);
    }

    private Stream<TableFinding> findings() {
        return scope == null
                ? Stream.empty()
                : scope.findings().stream().filter(finding -> finding.found().files() > 0);
    }

    /** The types that this table's links led to, and no longer do. */
    private Stream<String> unlinkedTypes(List<BatchTable> tables, Set<String> types) {
        List<PrivacyDeclaration.Link> now = tables.stream()
                .filter(this::isOf)
                .flatMap(table -> table.erasure().scope().declaration().links().stream())
                .toList();
        return findings()
                .flatMap(finding -> finding.declaration().linksFrom(types).stream())
                .filter(link -> !now.contains(link))
                .map(PrivacyDeclaration.Link::to);
    }

    private boolean isOf(BatchTable table) {
        return scope != null
                ? scope.table().equals(table.key())
                : nameOf(report.table()).equals(nameOf(table.erasure().scope().table()));
    }

    private static String nameOf(String table) {
        return table.replace(" (dropped)", "");
    }
}
