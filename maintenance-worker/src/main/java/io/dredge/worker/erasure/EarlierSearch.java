package io.dredge.worker.erasure;

import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.state.Share;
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
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a request found in a table before it left its batch to wait for a confirmation. It is stored as the request's
 * report, with one more field.
 *
 * @param scope an earlier release stored none
 */
record EarlierSearch(TableReport report, @Nullable Scope scope) {
    private static final String SCOPE = "scope";

    /** @param findings a request can wait more than once, and under several declarations */
    record Scope(UUID table, List<TableFinding> findings) {}

    private static List<EarlierSearch> read(@Nullable String json) {
        List<EarlierSearch> searches = new ArrayList<>();
        for (JsonNode stored : Json.MAPPER.readTree(json == null ? "[]" : json)) {
            searches.add(new EarlierSearch(
                    Json.MAPPER.treeToValue(stored, TableReport.class),
                    stored.hasNonNull(SCOPE) ? Json.MAPPER.treeToValue(stored.get(SCOPE), Scope.class) : null));
        }
        return searches;
    }

    /** The report of a request that is to wait for its confirmation, or to be searched for again. */
    static String write(ErasureRequest waiting, List<BatchTable> rows) {
        UUID request = waiting.id();
        List<EarlierSearch> earlier = read(waiting.report());
        List<EarlierSearch> searches = new ArrayList<>(gone(rows, earlier));
        for (BatchTable row : rows) {
            List<TableFinding> findings = Stream.concat(
                            findingsIn(row, earlier), row.erasure().findingsOf(request).stream())
                    .distinct()
                    .toList();
            searches.add(new EarlierSearch(TableReport.of(row.erasure(), request), new Scope(row.key(), findings)));
        }
        ArrayNode stored = Json.MAPPER.createArrayNode();
        for (EarlierSearch search : searches) {
            ObjectNode report = Json.MAPPER.valueToTree(search.report);
            if (search.scope != null) {
                report.set(SCOPE, Json.MAPPER.valueToTree(search.scope));
            }
            stored.add(report);
        }
        return Json.MAPPER.writeValueAsString(stored);
    }

    /** The request's reports, which also state what it found under declarations that were given up while it waited. */
    static List<TableReport> reports(ErasureRequest completed, List<BatchTable> rows) {
        UUID request = completed.id();
        Set<String> types = Set.copyOf(completed.types());
        List<EarlierSearch> earlier = read(completed.report());
        // A link leads to the person's rows in other tables too.
        Set<String> unlinked = earlier.stream()
                .flatMap(search -> search.unlinkedTypes(rows, types))
                .collect(Collectors.toSet());
        List<TableReport> reports = new ArrayList<>();
        for (BatchTable row : rows) {
            TableFinding later = row.erasure().findingOf(request);
            // Under the same declarations, finding less only means that versions have expired or a link was skipped.
            List<TableFinding> left = findingsIn(row, earlier)
                    .filter(finding -> finding.declaration().declaresAny(unlinked)
                            || !WithdrawnFindings.covers(later.declaration(), finding.declaration(), types))
                    .filter(finding -> finding.leftBy(later).isPresent())
                    .toList();
            TableReport report = TableReport.of(row.erasure(), request);
            List<String> statements = left.stream()
                    .flatMap(finding -> finding.leftBy(later).stream())
                    .toList();
            reports.add(left.isEmpty() ? report : report.narrowed(Share.largest(left), statements));
        }
        gone(rows, earlier).forEach(search -> reports.add(search.report.withdrawn()));
        return reports;
    }

    /** The searches that found the person in a table which the request no longer reaches. */
    private static List<EarlierSearch> gone(List<BatchTable> rows, List<EarlierSearch> earlier) {
        return earlier.stream()
                .filter(search -> search.report.found().files() > 0
                        || search.findings().findAny().isPresent())
                .filter(search -> rows.stream().noneMatch(search::isOf))
                .toList();
    }

    private static Stream<TableFinding> findingsIn(BatchTable row, List<EarlierSearch> earlier) {
        return earlier.stream().filter(search -> search.isOf(row)).flatMap(EarlierSearch::findings);
    }

    private Stream<TableFinding> findings() {
        return scope == null
                ? Stream.empty()
                : scope.findings().stream().filter(finding -> finding.found().files() > 0);
    }

    /** The types that this table's links led to, and no longer do. */
    private Stream<String> unlinkedTypes(List<BatchTable> rows, Set<String> types) {
        List<PrivacyDeclaration.Link> now = rows.stream()
                .filter(this::isOf)
                .flatMap(row -> row.erasure().scope().declaration().links().stream())
                .toList();
        return findings()
                .flatMap(finding -> finding.declaration().linksFrom(types).stream())
                .filter(link -> !now.contains(link))
                .map(PrivacyDeclaration.Link::to);
    }

    private boolean isOf(BatchTable row) {
        return scope != null
                ? scope.table().equals(row.key())
                : nameOf(report.table()).equals(nameOf(row.erasure().scope().table()));
    }

    private static String nameOf(String table) {
        return table.replace(" (dropped)", "");
    }
}
