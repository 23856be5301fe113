package io.dredge.coordinator.scans;

import static io.dredge.coordinator.rest.CatalogResponse.noContent;

import io.dredge.coordinator.commit.RowLevelWriteDetector;
import io.dredge.coordinator.queue.CommitQueues;
import io.dredge.coordinator.rest.CatalogRequest;
import io.dredge.coordinator.rest.CatalogRouter;
import io.dredge.coordinator.rest.CatalogRoutes;
import io.dredge.coordinator.table.MetadataFiles;
import io.dredge.coordinator.table.TableRegistry;
import io.dredge.core.access.Permission;
import io.dredge.store.health.TableUsageStore;
import io.dredge.store.table.ManagedTableRow;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Not;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.metrics.ScanReport;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.requests.ReportMetricsRequest;
import org.springframework.stereotype.Component;

/** Takes engines' metrics reports. Of a scan's filter only the columns are kept, never the values. */
@Component
record ScanReports(TableUsageStore usage, TableRegistry registry, MetadataFiles files, CommitQueues queues)
        implements CatalogRoutes {
    @Override
    public void addTo(CatalogRouter router) {
        router.allowing(Endpoint.V1_REPORT_METRICS, call -> call.require(Permission.VIEW, call.namespace()))
                .plain(Endpoint.V1_REPORT_METRICS, noContent(this::take));
    }

    private void take(CatalogRequest call) {
        ReportMetricsRequest request = call.body(ReportMetricsRequest.class);
        ManagedTableRow table = registry.require(call.identifier());
        if (request.report() instanceof ScanReport scan) {
            queues.scanned(table, RowLevelWriteDetector.application(scan.metadata()));
            count(table, columns(scan.filter()).toList());
        }
    }

    private void count(ManagedTableRow table, List<String> named) {
        if (named.isEmpty()) {
            return;
        }
        Schema schema = files.of(table).metadata().schema();
        SortedSet<String> columns = named.stream()
                .map(name -> Optional.ofNullable(schema.findField(name))
                        .orElseGet(() -> schema.caseInsensitiveFindField(name)))
                .filter(Objects::nonNull)
                .map(field -> schema.findColumnName(field.fieldId()))
                .collect(Collectors.toCollection(TreeSet::new));
        usage.countScan(table.key(), columns);
    }

    private static Stream<String> columns(Expression filter) {
        if (filter instanceof And and) {
            return Stream.concat(columns(and.left()), columns(and.right()));
        }
        if (filter instanceof Or or) {
            return Stream.concat(columns(or.left()), columns(or.right()));
        }
        if (filter instanceof Not not) {
            return columns(not.child());
        }
        return filter instanceof UnboundPredicate<?> predicate
                ? Stream.of(predicate.ref().name())
                : Stream.empty();
    }
}
