package io.dredge.coordinator.commit;

import io.dredge.coordinator.namespace.LocationAllocator;
import io.dredge.coordinator.rest.IdempotencyHandler;
import io.dredge.coordinator.table.MetadataFile;
import io.dredge.coordinator.table.MetadataFiles;
import io.dredge.coordinator.table.TableRegistry;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.cleanup.IcebergCleanup;
import io.dredge.storage.Storage;
import io.dredge.store.catalog.CatalogNames;
import io.dredge.store.commit.RequestOutcomeStore;
import io.dredge.store.erasure.LegalHolds;
import io.dredge.store.table.ManagedTableRow;
import io.dredge.store.table.ManagedTableStore;
import io.dredge.store.table.RetiredFiles;
import io.dredge.store.table.TableTurns;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Makes new metadata files current: the one transaction in which a commit happens. */
@Component
record MetadataPublisher(
        ManagedTableStore rows,
        TableRegistry registry,
        MetadataFiles files,
        UncommittedMetadataCleaner pending,
        LegalHolds holds,
        RequestOutcomeStore receipts,
        RetiredFiles retired,
        CatalogNames names,
        LocationAllocator folders,
        Storage storage,
        AppendRebaser.RecentlyAddedFiles addedFiles,
        TransactionTemplate transactions) {
    /** How long a snapshot's id is remembered, so that a replay adds nothing even after the snapshot has expired. */
    private static final Duration SNAPSHOTS_KEPT = Duration.ofDays(7);

    /**
     * One table's part of a transaction. {@code next} is {@code base} where only files are retired.
     *
     * @param receipts how long each is kept, by its id
     */
    record Step(
            ManagedTableRow row,
            TableTurns turns,
            MetadataFile base,
            MetadataFile next,
            List<ManagedTableStore.Change> events,
            Map<UUID, Duration> receipts,
            Collection<String> retired) {
        boolean writes() {
            return next != base;
        }

        boolean moves() {
            return !next.metadata().location().equals(base.metadata().location())
                    || !IcebergCleanup.extraFolders(next.metadata())
                            .equals(IcebergCleanup.extraFolders(base.metadata()));
        }
    }

    /** A commit that has landed must never be refused: its writer would reset the branch or delete its files. */
    boolean hasLanded(ManagedTableRow row, TableMetadata metadata, TableUpdateRequest proposal) {
        List<Snapshot> added = proposal.added();
        return (!added.isEmpty()
                        && added.stream().allMatch(snapshot -> metadata.snapshot(snapshot.snapshotId()) != null))
                || isRecorded(receiptsOf(row, proposal).keySet());
    }

    boolean isRecorded(Collection<UUID> ids) {
        List<Integer> statuses = ids.isEmpty() ? List.of() : receipts.statuses(ids);
        if (!statuses.isEmpty() && statuses.stream().allMatch(status -> status >= 400)) {
            throw new DredgeException(ErrorCode.COMMIT_REFUSED, "A request with this idempotency key was refused");
        }
        return !statuses.isEmpty();
    }

    Map<UUID, Duration> receiptsOf(ManagedTableRow row, TableUpdateRequest proposal) {
        Map<UUID, Duration> kept = new HashMap<>(IdempotencyHandler.kept(proposal.receipt()));
        proposal.added()
                .forEach(added -> kept.put(receipts.idOf(row.key() + " " + added.snapshotId()), SNAPSHOTS_KEPT));
        return kept;
    }

    Optional<ManagedTableRow> publish(Step step) {
        return publish(List.of(step), Map.of()).stream().findFirst();
    }

    /** All or nothing. Returns no rows if a table had changed, or a copy of a request was answered first. */
    List<ManagedTableRow> publish(List<Step> steps, Map<UUID, Duration> keys) {
        try (UncommittedMetadataCleaner.Attempt attempt = pending.attempt(written(steps))) {
            List<UUID> losingSnapshots = steps.stream()
                    .filter(step -> step.writes() && step.base().losesSnapshotsTo(step.next()))
                    .map(step -> step.row().key())
                    .toList();
            List<ManagedTableRow> stored = transactions.execute(status -> {
                List<ManagedTableRow> done = storeAll(steps, keys);
                if (done.isEmpty()) {
                    status.setRollbackOnly();
                } else {
                    losingSnapshots.forEach(holds::requireNone);
                    attempt.committing();
                }
                return done;
            });
            if (!stored.isEmpty()) {
                attempt.landed();
                steps.forEach(step -> files.superseded(step.base()));
            }
            return stored;
        }
    }

    void discard(List<Step> steps) {
        written(steps).forEach(pending::discard);
    }

    private static List<String> written(List<Step> steps) {
        return steps.stream()
                .filter(Step::writes)
                .map(step -> step.next().location())
                .toList();
    }

    private List<ManagedTableRow> storeAll(List<Step> steps, Map<UUID, Duration> keys) {
        if (steps.stream().anyMatch(Step::moves)) {
            names.lock();
        }
        if (!receipts.addAll(keys)) {
            return List.of();
        }
        List<ManagedTableRow> done = new ArrayList<>();
        for (Step step : steps) {
            Optional<ManagedTableRow> row = store(step);
            if (row.isEmpty()) {
                return List.of();
            }
            done.add(row.get());
        }
        return done;
    }

    private Optional<ManagedTableRow> store(Step step) {
        Optional<ManagedTableRow> row =
                rows.commit(step.row(), step.turns(), step.next().location(), step.events());
        if (row.isEmpty()
                || !(step.writes() ? pending.land(step.next(), step.receipts()) : receipts.addAll(step.receipts()))) {
            return Optional.empty();
        }
        if (step.moves()) {
            registry.move(step.row().key(), step.next().metadata());
        }
        retired.add(step.row().key(), step.retired());
        return row;
    }
}
