package io.dredge.coordinator.hudi;

import io.dredge.coordinator.queue.CommitConflictException;
import io.dredge.coordinator.queue.CommitQueues;
import io.dredge.core.access.Caller;
import io.dredge.core.commit.JobFence;
import io.dredge.store.commit.CommitEvent;
import io.dredge.store.table.JobFences;
import io.dredge.store.table.ManagedTableStore;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** A Hudi table's turn as a lock with a lease. Its holder commits in storage, so nothing else keeps two apart. */
@Component
record HudiLocks(CommitQueues queues, ManagedTableStore rows, JobFences fences, TransactionTemplate transactions) {
    CompletableFuture<Void> lock(UUID table, Caller caller, String holder, Duration lease, @Nullable JobFence fence) {
        fences.hold(fence);
        // Turns are stored without waiting for the disk, but a lock must outlive a crash.
        return queues.lock(table, caller.name(), holder, lease).thenRun(() -> rows.flush(table));
    }

    /** Fails if the lease has run out, as another may have held the table since. */
    void renew(UUID table, String holder, Duration lease, @Nullable JobFence fence) {
        fences.hold(fence);
        queues.releaseAfter(table, holder, lease);
        if (!rows.require(table).turns().isHeldFor(holder)) {
            throw new CommitConflictException("The lease has run out", false);
        }
        rows.flush(table);
    }

    /** Tells the workers that the table may have changed. */
    void announce(UUID table, Caller caller, @Nullable String version, @Nullable JobFence fence) {
        List<String> added = version == null ? List.of() : List.of(version);
        transactions.executeWithoutResult(status -> rows.changed(
                table, new ManagedTableStore.Change(CommitEvent.Kind.COMMITTED, version, added, fence, caller.name())));
    }
}
