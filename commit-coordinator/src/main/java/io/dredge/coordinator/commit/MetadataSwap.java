package io.dredge.coordinator.commit;

import com.fasterxml.jackson.databind.JsonNode;
import io.dredge.coordinator.queue.QueuedCommit;
import io.dredge.coordinator.rest.IdempotencyHandler;
import io.dredge.coordinator.table.MetadataFile;
import io.dredge.core.access.Caller;
import io.dredge.core.commit.JobFence;
import io.dredge.iceberg.catalog.CoordinatorProtocol;
import io.dredge.store.commit.CommitEvent;
import io.dredge.store.table.ManagedTableRow;
import io.dredge.store.table.ManagedTableStore.Change;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/**
 * An erasure's replacement of a table's whole metadata, which retires the files of the old history in the same step.
 */
record MetadataSwap(
        MetadataPublisher publisher,
        CoordinatorProtocol.Swap swap,
        @Nullable String writer,
        @Nullable UUID receipt,
        @Nullable JobFence fence,
        Caller by)
        implements QueuedCommit {
    @Override
    public Optional<Draft> draft(ManagedTableRow table) {
        Map<UUID, Duration> receipts = IdempotencyHandler.kept(receipt);
        if (publisher.isRecorded(receipts.keySet())) {
            return Optional.empty();
        }
        MetadataFile base = publisher.files().of(table);
        if (!base.location().equals(swap.base())) {
            throw new CommitFailedException("The table has changed since its history was read");
        }
        JsonNode json = swap.metadata();
        TableMetadata next = json == null || json.isNull() ? null : TableMetadataParser.fromJson(json);
        if (next != null && !Objects.equals(next.uuid(), base.metadata().uuid())) {
            throw new IllegalArgumentException("The new metadata is that of another table");
        }
        CommitEvent.Kind kind = next == null ? CommitEvent.Kind.COMMITTED : CommitEvent.Kind.HISTORY_REWRITTEN;
        List<Change> events = List.of(Change.of(kind, by, fence));
        Collection<String> retired = Objects.requireNonNullElse(swap.retired(), List.of());
        return Optional.of(turns -> {
            MetadataFile file = next == null ? base : publisher.pending().write(next, base);
            return publisher.publish(new MetadataPublisher.Step(table, turns, base, file, events, receipts, retired));
        });
    }
}
