package io.dredge.iceberg.compaction;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.commit.CommitJournal;
import io.dredge.core.compaction.Compactable.Committed;
import io.dredge.iceberg.catalog.IcebergCommits;
import io.dredge.iceberg.catalog.IcebergContext;
import io.dredge.iceberg.catalog.TableBackend;
import io.dredge.iceberg.compaction.CommitBatch.Group;
import io.dredge.iceberg.files.DataEntry;
import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.files.PartitionId;
import io.dredge.iceberg.files.PositionDeletes;
import io.dredge.iceberg.files.WrittenFile;
import io.dredge.iceberg.manifests.ReplaceSnapshot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Commits rewritten groups in one snapshot. It drafts the snapshot before it asks for its turn, so that writers wait
 * only while it catches up with what they have committed since.
 */
final class BatchCommit {
    private final IcebergContext context;
    private final TableBackend backend;
    private final FileIO io;
    private final RewritePlan plan;
    private final CommitBatch batch;
    private final CommitJournal<Committed> journal;
    private final String commitId = UUID.randomUUID().toString();
    private final ManifestListings listings;
    private final Map<String, Map<String, RoaringBitmap>> latePositions = new ConcurrentHashMap<>();
    private final ReplaceSnapshot snapshot;
    private Set<String> replacedInDraft = Set.of();
    private Set<String> deadInDraft = Set.of();
    private List<Integer> refused = List.of();
    private long carriedRows;
    private long droppedDeletes;

    /** @param carried the positions to delete in the group's new files, by their index */
    private record Accepted(Group files, Map<Integer, RoaringBitmap> carried) {}

    BatchCommit(IcebergContext context, RewritePlan plan, CommitBatch batch, CommitJournal<Committed> journal) {
        this.journal = journal;
        this.context = context;
        this.plan = plan;
        this.batch = batch;
        backend = context.backend();
        io = backend.io();
        Set<String> files = new HashSet<>();
        Set<PartitionId> partitions = new HashSet<>();
        for (Group group : batch.groups()) {
            partitions.add(group.inputs().partition());
            group.inputs().files().forEach(file -> files.add(file.location()));
            for (WrittenFile file : group.outputs().files()) {
                files.add(file.location());
                partitions.add(file.partition());
            }
        }
        listings = new ManifestListings(io, files, partitions);
        snapshot = new ReplaceSnapshot(
                backend, plan.branch(), (self, table, head, summary) -> attempt(table, head, summary));
    }

    Committed run() {
        IcebergCommits.run(() -> snapshot.draftThenCommit(() -> draft(backend.refresh()), commit -> {
            if (!replacedInDraft.isEmpty()) {
                backend.inTurn(commit);
            } else if (!deadInDraft.isEmpty()) {
                backend.inNextTurn(commit);
            }
        }));
        return batch.counts(carriedRows, droppedDeletes, refused);
    }

    private void draft(TableMetadata table) {
        ValidationException.check(table.ref(plan.branch()) != null, "branch %s is gone", plan.branch());
        Snapshot head = table.snapshot(table.ref(plan.branch()).snapshotId());
        List<Accepted> accepted = acceptedGroups(table, head);
        replacedInDraft = inputsOf(accepted);
        deadInDraft = new DanglingDeleteFinder(context, table, plan, listings).after(replacedInDraft);
        replace(new CompactionManifestWriter(snapshot, table, io, listings, SnapshotSummary.builder()), head, accepted);
    }

    private List<ManifestFile> attempt(TableMetadata table, Snapshot head, SnapshotSummary.Builder summary) {
        List<Accepted> accepted = acceptedGroups(table, head);
        ValidationException.check(
                !accepted.isEmpty() || replacedInDraft.isEmpty(), "a writer changed the files that were rewritten");
        CompactionManifestWriter edit = new CompactionManifestWriter(snapshot, table, io, listings, summary);
        List<ManifestFile> manifests = replace(edit, head, accepted);
        List<DeleteFile> carried = writeCarried(table, accepted);
        carriedRows = carried.stream().mapToLong(DeleteFile::recordCount).sum();
        manifests.addAll(edit.addingDeletes(carried));
        summary.set("dredge.job", "compact");
        summary.set(IcebergCommits.ID, commitId);
        journal.committing(commitId, batch.counts(carriedRows, droppedDeletes, refused));
        return manifests;
    }

    /** The groups that can land on this head. One that an earlier attempt landed is neither accepted nor refused. */
    private List<Accepted> acceptedGroups(TableMetadata table, Snapshot head) {
        requireDescent(table, head);
        Map<String, List<ContentFile<?>>> live = new HashMap<>();
        Map<String, PartitionId> partitions = new HashMap<>();
        for (ContentFile<?> file : listings.files(table, head.dataManifests(io))) {
            live.computeIfAbsent(file.location(), key -> new ArrayList<>()).add(file);
            partitions.put(file.location(), PartitionId.of(table.spec(file.specId()), file.partition()));
        }
        batch.leaveOutRemoved(live.keySet());
        ConcurrentDeletes late = new ConcurrentDeletes(
                table,
                context.storage(),
                plan.sequence(),
                listings.files(table, head.deleteManifests(io)),
                partitions,
                latePositions);
        List<Accepted> accepted = new ArrayList<>();
        Set<String> taken = new HashSet<>();
        refused = new ArrayList<>();
        for (int index = 0; index < batch.groups().size(); index++) {
            Group group = batch.groups().get(index);
            List<String> outputs =
                    group.outputs().files().stream().map(WrittenFile::location).toList();
            if (outputs.stream().anyMatch(file -> live.containsKey(file) || taken.contains(file))) {
                continue;
            }
            boolean unchanged = group.inputs().files().stream()
                    .allMatch(file -> !taken.contains(file.location()) && isUnchanged(file, live.get(file.location())));
            Optional<Map<Integer, RoaringBitmap>> carried =
                    unchanged ? late.carry(group.inputs(), group.outputs()) : Optional.empty();
            if (carried.isPresent()) {
                accepted.add(new Accepted(group, carried.get()));
                taken.addAll(outputs);
                group.inputs().files().forEach(file -> taken.add(file.location()));
            } else {
                refused.add(index);
            }
        }
        return accepted;
    }

    /** After a rollback the new files would lack rows that are live again. */
    private void requireDescent(TableMetadata table, Snapshot head) {
        for (Snapshot ancestor : SnapshotUtil.ancestorsOf(head.snapshotId(), table::snapshot)) {
            if (ancestor.snapshotId() == plan.snapshotId() || Objects.equals(ancestor.parentId(), plan.snapshotId())) {
                return;
            }
        }
        throw new ValidationException(
                "snapshot %s, which the plan read, was rolled back or has expired", plan.snapshotId());
    }

    private static boolean isUnchanged(DataEntry planned, @Nullable List<ContentFile<?>> listed) {
        return listed != null
                && listed.size() == 1
                && listed.get(0).dataSequenceNumber() == planned.sequence()
                && Objects.equals(listed.get(0).firstRowId(), planned.firstRowId());
    }

    private List<ManifestFile> replace(CompactionManifestWriter edit, Snapshot head, List<Accepted> accepted) {
        TableMetadata table = edit.table();
        Set<String> replaced = inputsOf(accepted);
        Set<String> stillDead = replaced.containsAll(replacedInDraft) ? deadInDraft : Set.of();
        Set<String> dead = new HashSet<>();
        for (ContentFile<?> file : listings.files(table, head.deleteManifests(io))) {
            DeleteEntry entry = DeleteEntry.of((DeleteFile) file);
            Map<String, RoaringBitmap> late = latePositions.get(entry.id());
            if (stillDead.contains(entry.id())
                    || (entry.dataFile() != null && replaced.contains(entry.dataFile()))
                    || (late != null && replaced.containsAll(late.keySet()))) {
                dead.add(entry.id());
            }
        }
        droppedDeletes = dead.size();
        List<DataFile> added = accepted.stream()
                .flatMap(group -> group.files().outputs().files().stream())
                .map(file -> file.toDataFile(table))
                .toList();
        List<ManifestFile> manifests = edit.addingData(added, plan.sequence());
        manifests.addAll(edit.without(ManifestContent.DATA, head.dataManifests(io), replaced));
        manifests.addAll(edit.without(ManifestContent.DELETES, head.deleteManifests(io), dead));
        return manifests;
    }

    private List<DeleteFile> writeCarried(TableMetadata table, List<Accepted> accepted) {
        FileFormat format = table.formatVersion() >= 3
                ? FileFormat.PUFFIN
                : FileFormat.fromString(table.property(
                        TableProperties.DELETE_DEFAULT_FILE_FORMAT,
                        plan.format().name()));
        PositionDeletes writer = new PositionDeletes(table, context.storage());
        List<Map.Entry<WrittenFile, RoaringBitmap>> targets = new ArrayList<>();
        accepted.forEach(group -> group.carried()
                .forEach((index, positions) ->
                        targets.add(Map.entry(group.files().outputs().files().get(index), positions))));
        List<DeleteFile> written = Collections.synchronizedList(new ArrayList<>());
        ParallelCalls.forEach(targets, target -> {
            PartitionId partition = target.getKey().partition();
            String name = format.addExtension(UUID.randomUUID() + "-deletes");
            String location = partition.newLocation(backend.locationProvider(), table, name);
            snapshot.writing(location);
            written.add(writer.write(location, target.getKey().location(), partition, target.getValue()));
        });
        return written;
    }

    private static Set<String> inputsOf(List<Accepted> accepted) {
        Set<String> locations = new HashSet<>();
        accepted.forEach(group -> group.files().inputs().files().forEach(file -> locations.add(file.location())));
        return locations;
    }
}
