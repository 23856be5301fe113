package io.dredge.coordinator.commit;

import static java.util.Objects.requireNonNull;

import io.dredge.coordinator.CoordinatorProperties;
import io.dredge.coordinator.queue.CommitQueues;
import io.dredge.coordinator.rest.CatalogRequest;
import io.dredge.coordinator.rest.CatalogResponse;
import io.dredge.coordinator.rest.CatalogRouter;
import io.dredge.coordinator.rest.CatalogRoutes;
import io.dredge.coordinator.rest.IdempotencyHandler;
import io.dredge.core.access.Permission;
import io.dredge.store.table.ManagedTableRow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Commits to several tables at once. It waits in each table's queue, in one order, so two can never wait for each
 * other.
 */
@Component
record TransactionRoutes(
        CommitQueues queues,
        MetadataPublisher publisher,
        IdempotencyHandler idempotency,
        CoordinatorProperties settings)
        implements CatalogRoutes {
    private static final int MOST_TABLES = 100;

    @Override
    public void addTo(CatalogRouter router) {
        router.waiting(Endpoint.V1_COMMIT_TRANSACTION, this::commit);
    }

    private CompletableFuture<CatalogResponse> commit(CatalogRequest call) {
        UUID receipt = idempotency.receiptId(call).orElse(null);
        Map<UUID, TableUpdateRequest> changes = changesOf(call);
        String writer = changes.values().stream()
                .map(TableUpdateRequest::writer)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        String caller = call.caller().name();
        CompletableFuture<?> held = CompletableFuture.completedFuture(changes);
        List<UUID> locked = new CopyOnWriteArrayList<>();
        if (writer != null) {
            long deadline = System.nanoTime() + settings.longestWait().toNanos();
            for (UUID table : changes.keySet()) {
                held = held.thenCompose(
                                before -> queues.lock(table, caller, writer, settings.maintenanceTurn(), deadline))
                        .thenRun(() -> locked.add(table));
            }
        }
        return held.thenRun(() -> store(changes, receipt)).handle((done, failure) -> {
            for (UUID table : locked) {
                // A stale transaction finds its tables held for its retry, as any other writer does.
                boolean stale = failure != null && failure.getCause() instanceof CommitFailedException;
                queues.releaseAfter(table, requireNonNull(writer), stale ? settings.shortestTurn() : Duration.ZERO);
            }
            return failure == null ? CatalogResponse.DONE : idempotency.settle(call, receipt, failure);
        });
    }

    private Map<UUID, TableUpdateRequest> changesOf(CatalogRequest call) {
        List<UpdateTableRequest> requests =
                call.body(CommitTransactionRequest.class).tableChanges();
        if (requests.size() > MOST_TABLES) {
            throw new IllegalArgumentException("A transaction can change at most " + MOST_TABLES + " tables");
        }
        Map<UUID, TableUpdateRequest> changes = new TreeMap<>();
        for (UpdateTableRequest request : requests) {
            call.require(Permission.WRITE, request.identifier().namespace());
            UUID table = publisher.registry().require(request.identifier()).key();
            if (changes.put(table, new TableUpdateRequest(request, call.caller(), null, null)) != null) {
                throw new IllegalArgumentException("The transaction names " + request.identifier() + " twice");
            }
        }
        return changes;
    }

    private void store(Map<UUID, TableUpdateRequest> changes, @Nullable UUID receipt) {
        Map<UUID, Duration> receipts = IdempotencyHandler.kept(receipt);
        while (!publisher.isRecorded(receipts.keySet())) {
            Map<ManagedTableRow, TableUpdateRequest> tables = new LinkedHashMap<>();
            changes.forEach((key, proposal) -> tables.put(publisher.rows().require(key), proposal));
            if (tables.entrySet().stream()
                    .anyMatch(table -> publisher.hasLanded(
                            table.getKey(), publisher.files().of(table.getKey()).metadata(), table.getValue()))) {
                return;
            }
            Map<ManagedTableRow, IcebergMetadataDraft> drafts = new LinkedHashMap<>();
            tables.forEach((row, proposal) -> {
                IcebergMetadataDraft draft = new IcebergMetadataDraft(publisher, row);
                draft.add(proposal, null);
                drafts.put(row, draft);
            });
            List<MetadataPublisher.Step> steps = new ArrayList<>();
            try {
                drafts.forEach((row, draft) -> steps.add(draft.write(row.turns())));
            } catch (RuntimeException | Error e) {
                publisher.discard(steps);
                throw e;
            }
            if (!publisher.publish(steps, receipts).isEmpty()) {
                return;
            }
        }
    }
}
