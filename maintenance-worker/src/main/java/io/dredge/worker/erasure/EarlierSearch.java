package io.dredge.worker.erasure;

import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.store.erasure.Share;
import io.dredge.store.erasure.TableFinding;
import io.dredge.store.erasure.TableReport;
import io.dredge.store.erasure.WithdrawnFindings;
import io.dredge.worker.erasure.TableProgressStore.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a request found in a table before it left its batch to wait for a confirmation. It is stored as the request's
 * report, with one more field.
 *
 * @param scope an earlier release stored none
 */
record EarlierSearch(TableReport report, @Nullable Scope scope) {
    private static final JsonMapper JSON = new JsonMapper();
    private static final String SCOPE = "scope";

    /** @param findings a request can wait more than once, and under several declarations */
    record Scope(UUID table, List<TableFinding> findings) {}

    static List<EarlierSearch> read(@Nullable String json) {
        List<EarlierSearch> searches = new ArrayList<>();
        for (JsonNode stored : JSON.readTree(json == null ? "[]" : json)) {
            searches.add(new EarlierSearch(
                    JSON.treeToValue(stored, TableReport.class),
                    stored.hasNonNull(SCOPE) ? JSON.treeToValue(stored.get(SCOPE), Scope.class) : null));
        }
        return searches;
    }

    static String write(UUID request, List<Row> rows, List<EarlierSearch> earlier) {
        List<EarlierSearch> searches = new ArrayList<>(gone(rows, earlier));
        for (Row row : rows) {
            List<TableFinding> findings = Stream.concat(
                            findingsIn(row, earlier), row.progress().findingsOf(request).stream())
                    .distinct()
                    .toList();
            searches.add(new EarlierSearch(row.progress().reportFor(request), new Scope(row.table(), findings)));
        }
        ArrayNode stored = JSON.createArrayNode();
        for (EarlierSearch search : searches) {
            ObjectNode report = JSON.valueToTree(search.report);
            if (search.scope != null) {
                report.set(SCOPE, JSON.valueToTree(search.scope));
            }
            stored.add(report);
        }
        return JSON.writeValueAsString(stored);
    }

    /** The request's reports, which also state what it found under declarations that were given up while it waited. */
    static List<TableReport> reports(UUID request, Set<String> types, List<Row> rows, List<EarlierSearch> earlier) {
        // A link leads to the person's rows in other tables too.
        Set<String> unlinked = earlier.stream()
                .flatMap(search -> search.unlinkedTypes(rows, types))
                .collect(Collectors.toSet());
        List<TableReport> reports = new ArrayList<>();
        for (Row row : rows) {
            TableFinding later = row.progress().findingOf(request);
            // Under the same declarations, finding less only means that versions have expired or a link was skipped.
            List<TableFinding> left = findingsIn(row, earlier)
                    .filter(finding -> finding.declaration().declaresAny(unlinked)
                            || !WithdrawnFindings.covers(later.declaration(), finding.declaration(), types))
                    .filter(finding -> finding.leftBy(later).isPresent())
                    .toList();
            TableReport report = row.progress().reportFor(request);
            List<String> statements = left.stream()
                    .flatMap(finding -> finding.leftBy(later).stream())
                    .toList();
            reports.add(left.isEmpty() ? report : report.narrowed(Share.largest(left), statements));
        }
        gone(rows, earlier).forEach(search -> reports.add(search.report.withdrawn()));
        return reports;
    }

    /** The searches that found the person in a table which the request no longer reaches. */
    private static List<EarlierSearch> gone(List<Row> rows, List<EarlierSearch> earlier) {
        return earlier.stream()
                .filter(search -> search.report.found().files() > 0
                        || search.findings().findAny().isPresent())
                .filter(search -> rows.stream().noneMatch(search::isOf))
                .toList();
    }

    private static Stream<TableFinding> findingsIn(Row row, List<EarlierSearch> earlier) {
        return earlier.stream().filter(search -> search.isOf(row)).flatMap(EarlierSearch::findings);
    }

    private Stream<TableFinding> findings() {
        return scope == null
                ? Stream.empty()
                : scope.findings().stream().filter(finding -> finding.found().files() > 0);
    }

    /** The types that this table's links led to, and no longer do. */
    private Stream<String> unlinkedTypes(List<Row> rows, Set<String> types) {
        List<PrivacyDeclaration.Link> now = rows.stream()
                .filter(this::isOf)
                .flatMap(row -> row.progress().declaration.links().stream())
                .toList();
        return findings()
                .flatMap(finding -> finding.declaration().linksFrom(types).stream())
                .filter(link -> !now.contains(link))
                .map(PrivacyDeclaration.Link::to);
    }

    private boolean isOf(Row row) {
        return scope != null
                ? scope.table().equals(row.table())
                : nameOf(report.table()).equals(nameOf(row.progress().table));
    }

    private static String nameOf(String table) {
        return table.replace(" (dropped)", "");
    }
}
