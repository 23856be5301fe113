package io.dredge.core.health;

import io.dredge.core.inspection.Finding;
import io.dredge.core.inspection.Finding.Estimate;
import io.dredge.core.inspection.Finding.Severity;
import io.dredge.core.inspection.TableInspection.Arrangement;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How a table is used, which changes without a commit. Its findings are advice, and cost no points.
 *
 * @param filters for each column, how many of the scans that engines reported had a filter on it
 * @param undeclaredIdentities columns that look as if they identify people, but that no erasure would search
 */
public record TableUsage(
        Map<String, Long> filters,
        long conflictsLastDay,
        boolean waitingForWriters,
        List<String> undeclaredIdentities) {
    private static final int ENOUGH_SCANS = 10;
    private static final int ENOUGH_CONFLICTS = 10;

    public TableUsage {
        filters = Map.copyOf(filters);
        undeclaredIdentities = List.copyOf(undeclaredIdentities);
    }

    public List<Finding> findings(HealthReport report) {
        return Stream.of(identities(), conflicts(report), writers(), sortOrder(report))
                .flatMap(Optional::stream)
                .toList();
    }

    private Optional<Finding> sortOrder(HealthReport report) {
        Arrangement arrangement = report.layout().arrangement();
        HealthReport.Counts counts = report.counts();
        List<Map.Entry<String, Long>> filtered = filters.entrySet().stream()
                .filter(filter -> filter.getValue() >= ENOUGH_SCANS)
                .filter(filter -> !arrangement.partitionColumns().contains(filter.getKey()))
                .sorted(Map.Entry.<String, Long>comparingByValue(Comparator.reverseOrder())
                        .thenComparing(Map.Entry.comparingByKey()))
                .toList();
        // With one file in each partition, there is nothing for an order to skip.
        long skippable = counts.dataFiles() - counts.partitions();
        if (filtered.isEmpty() || skippable == 0) {
            return Optional.empty();
        }
        long most = filtered.get(0).getValue();
        List<String> columns = filtered.stream()
                .filter(filter -> 2 * filter.getValue() >= most)
                .limit(3)
                .map(Map.Entry::getKey)
                .toList();
        if (!arrangement.sortColumns().isEmpty()
                && columns.contains(arrangement.sortColumns().get(0))) {
            return Optional.empty();
        }
        return Optional.of(new Finding(
                "sort_order",
                Severity.INFO,
                most + " reported scans filter on " + columns.get(0)
                        + ", by which the table is neither partitioned nor sorted",
                "Set compact.strategy to " + (columns.size() == 1 ? "sort" : "zorder") + " and compact.columns to "
                        + columns,
                null,
                new Estimate(0, skippable, 0, counts.dataBytes())));
    }

    private Optional<Finding> conflicts(HealthReport report) {
        long commits = report.activity().commitsLastDay();
        return warning(
                conflictsLastDay >= ENOUGH_CONFLICTS && 10 * conflictsLastDay >= commits,
                "commit_conflicts",
                conflictsLastDay + " commits were refused for a conflict in a day, beside " + commits + " that landed",
                "Have writers that change the same rows take turns, or commit less often");
    }

    private Optional<Finding> writers() {
        return warning(
                waitingForWriters,
                "waiting_for_writers",
                "Row-level writers leave no gap in which maintenance could commit without failing one of them",
                "Leave a pause between their statements");
    }

    private Optional<Finding> identities() {
        return warning(
                !undeclaredIdentities.isEmpty(),
                "undeclared_identities",
                "No erasure searches " + String.join(", ", undeclaredIdentities) + ", which may identify people",
                "Declare them as identities");
    }

    private static Optional<Finding> warning(boolean found, String code, String problem, String remedy) {
        return found
                ? Optional.of(new Finding(code, Severity.WARNING, problem, remedy, null, Estimate.NONE))
                : Optional.empty();
    }
}
