package io.dredge.coordinator.commit;

import io.dredge.coordinator.queue.CommitQueues;
import io.dredge.coordinator.queue.QueuedCommit;
import io.dredge.coordinator.rest.CatalogRequest;
import io.dredge.coordinator.rest.CatalogResponse;
import io.dredge.coordinator.rest.CatalogRouter;
import io.dredge.coordinator.rest.CatalogRoutes;
import io.dredge.coordinator.rest.IdempotencyHandler;
import io.dredge.core.commit.JobFence;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.catalog.CoordinatorProtocol;
import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.store.table.ManagedTableRow;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Commits to Iceberg tables, from clients by name and from workers by key, and the workers' turns. */
@Component
record CommitRoutes(
        CommitQueues queues, MetadataPublisher publisher, TableCreator newTables, IdempotencyHandler idempotency)
        implements CatalogRoutes {
    private static final String BY_KEY = CoordinatorProtocol.TABLES + "/{key}";
    private static final String TURN = BY_KEY + "/turns/{turn}";

    @Override
    public void addTo(CatalogRouter router) {
        router.waiting(Endpoint.V1_UPDATE_TABLE, this::commitByName)
                .waiting(Endpoint.create("POST", BY_KEY), this::commitByKey)
                .waiting(Endpoint.create("POST", BY_KEY + "/swap"), this::swap)
                .plain(
                        Endpoint.create("PUT", TURN),
                        call -> CatalogResponse.of(
                                queues.ask(call.uuid("key"), call.uuid("turn").toString(), call.flag("behindWriters"))))
                .plain(
                        Endpoint.create("DELETE", TURN),
                        CatalogResponse.after(call -> queues.release(
                                call.uuid("key"), call.uuid("turn").toString())));
    }

    private TableUpdateRequest proposal(CatalogRequest call, @Nullable JobFence fence) {
        return new TableUpdateRequest(
                call.body(UpdateTableRequest.class),
                call.caller(),
                idempotency.receiptId(call).orElse(null),
                fence);
    }

    private CompletableFuture<CatalogResponse> commitByName(CatalogRequest call) {
        TableUpdateRequest proposal = proposal(call, null);
        if (proposal.createsTable()) {
            return CompletableFuture.completedFuture(newTables.complete(call, proposal.request()));
        }
        ManagedTableRow table = publisher.rows().find(call.identifier()).orElseThrow(() -> gone(call, proposal));
        TableMetadata metadata = publisher.files().of(table).metadata();
        AppendCommit append = AppendCommit.of(proposal, metadata, new StorageFileIO(publisher.storage()))
                .orElse(null);
        if (append != null && (append.isStaleOn(metadata) || queues.isBusy(table.key()))) {
            append.readAhead();
        }
        return submit(
                call,
                table.key(),
                proposal.receipt(),
                new IcebergCommit(publisher, proposal, append, proposal.writer(), proposal.rowLevelWriter(), false));
    }

    /** The first copy of a repeated request may have landed before the table was renamed or dropped. */
    private RuntimeException gone(CatalogRequest call, TableUpdateRequest proposal) {
        return publisher.isRecorded(Stream.ofNullable(proposal.receipt()).toList())
                ? new DredgeException(
                        ErrorCode.COMMIT_UNKNOWN, "The commit has landed, and the table has since lost this name")
                : publisher.registry().missing(call.identifier());
    }

    private CompletableFuture<CatalogResponse> commitByKey(CatalogRequest call) {
        TableUpdateRequest proposal = proposal(call, call.fence());
        String writer = call.header(CoordinatorProtocol.TURN_HEADER).orElse(proposal.writer());
        boolean onlyInTurn = call.header(CoordinatorProtocol.ONLY_IN_TURN_HEADER)
                .map(Boolean::parseBoolean)
                .orElse(false);
        return submit(
                call,
                call.uuid("key"),
                proposal.receipt(),
                new IcebergCommit(publisher, proposal, null, writer, proposal.rowLevelWriter(), onlyInTurn));
    }

    private CompletableFuture<CatalogResponse> swap(CatalogRequest call) {
        UUID receipt = idempotency.receiptId(call).orElse(null);
        String turn = call.header(CoordinatorProtocol.TURN_HEADER).orElse(null);
        return submit(
                call,
                call.uuid("key"),
                receipt,
                new MetadataSwap(
                        publisher,
                        call.body(CoordinatorProtocol.Swap.class),
                        turn,
                        receipt,
                        call.fence(),
                        call.caller().name()));
    }

    private CompletableFuture<CatalogResponse> submit(
            CatalogRequest call, UUID table, @Nullable UUID receipt, QueuedCommit commit) {
        return queues.submit(table, call.caller().name(), commit).handle((row, failure) -> {
            if (failure == null) {
                return landed(row);
            }
            CatalogResponse refusal = idempotency.settle(receipt, failure);
            return refusal.status() < 400 ? landed(publisher.rows().require(table)) : refusal;
        });
    }

    private CatalogResponse landed(ManagedTableRow row) {
        try {
            return publisher.files().of(row).reply();
        } catch (DredgeException e) {
            // As a refusal, it would make the writer delete files that the table now holds.
            throw new DredgeException(ErrorCode.UNAVAILABLE, "The commit has landed, but: " + e.getMessage(), e);
        }
    }
}
