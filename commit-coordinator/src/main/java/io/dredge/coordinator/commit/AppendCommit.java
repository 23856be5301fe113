package io.dredge.coordinator.commit;

import io.dredge.core.cleanup.Locations;
import io.dredge.iceberg.catalog.DraftTableOperations;
import io.dredge.iceberg.catalog.TableBackend;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.EnvironmentContext;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.springframework.util.function.SingletonSupplier;

/** A commit that does nothing but put one append on one branch, and so can be put on another head. */
final class AppendCommit {
    /** Declares that no writer of a table depends on what it has read, which a request itself does not show. */
    private static final String APPEND_ONLY = "dredge.append-only";

    /** Summary keys by which exactly-once writers find out, when they retry, that their work is already in. */
    private static final Pattern PROGRESS = Pattern.compile(
            "(?i)^(?:flink|kafka|spark\\.sql\\.streaming)\\.|offset|checkpoint|epoch|watermark|txn|transaction|batch|wap|source-snapshot");
    /** What Iceberg works out again for the new snapshot. */
    private static final Pattern COMPUTED = Pattern.compile(
            "(?:added|total)-(?:data-files|records|files-size|delete-files|position-deletes|equality-deletes)"
                    + "|changed-partition-count|partition-summaries-included|partitions\\..*|manifests-(?:created|kept|replaced)|entries-processed");

    private final Snapshot snapshot;
    private final String branch;
    private final List<String> progressKeys;
    private final Supplier<SnapshotChanges> changes;

    private AppendCommit(Snapshot snapshot, String branch, Table table) {
        this.snapshot = snapshot;
        this.branch = branch;
        progressKeys = snapshot.summary().keySet().stream()
                .filter(PROGRESS.asPredicate())
                .toList();
        changes = SingletonSupplier.of(() -> changesOf(table, snapshot));
    }

    static Optional<AppendCommit> of(TableUpdateRequest proposal, TableMetadata table, FileIO io) {
        List<MetadataUpdate> updates = proposal.request().updates();
        if (isAppendOnly(table)
                && proposal.fence() == null
                && updates.size() == 2
                && updates.get(0) instanceof MetadataUpdate.AddSnapshot add
                && updates.get(1) instanceof MetadataUpdate.SetSnapshotRef ref
                && DataOperations.APPEND.equals(add.snapshot().operation())
                && add.snapshot().keyId() == null
                && isInMetadataFolder(add.snapshot(), table)
                && ref.snapshotId() == add.snapshot().snapshotId()
                && "branch".equals(ref.type())
                && proposal.request().requirements().stream()
                        .anyMatch(requirement -> isParent(requirement, ref.name(), add.snapshot()))) {
            return Optional.of(new AppendCommit(add.snapshot(), ref.name(), inMemory(table, io, 0)));
        }
        return Optional.empty();
    }

    static boolean isAppendOnly(TableMetadata table) {
        return table.propertyAsBoolean(APPEND_ONLY, false);
    }

    /** Refuses a declaration that would be read as false without saying so. */
    static void checkAppendOnly(Map<String, String> properties) {
        String value = properties.getOrDefault(APPEND_ONLY, "false");
        if (!value.matches("(?i)true|false")) {
            throw new IllegalArgumentException(APPEND_ONLY + " is true or false, not '" + value + "'");
        }
    }

    /** A rebase reads with the coordinator's credentials, so it follows no path that the writer merely names. */
    private static boolean isInMetadataFolder(Snapshot snapshot, TableMetadata table) {
        String list = snapshot.manifestListLocation();
        return list != null
                && Locations.canonical(list)
                        .equals(Locations.canonical(TableBackend.metadataFolder(table.location(), table.properties())
                                + list.substring(list.lastIndexOf('/') + 1)));
    }

    /** A snapshot keeps every manifest that it has listed, so those of cached metadata are only read through copies. */
    static Snapshot copyOf(Snapshot snapshot) {
        return SnapshotParser.fromJson(SnapshotParser.toJson(snapshot, false));
    }

    static SnapshotChanges changesOf(Table table, Snapshot snapshot) {
        return SnapshotChanges.builderFor(table).snapshot(copyOf(snapshot)).build();
    }

    static boolean isParent(UpdateRequirement requirement, String branch, Snapshot snapshot) {
        return requirement instanceof UpdateRequirement.AssertRefSnapshotID ref
                && ref.refName().equals(branch)
                && Objects.equals(ref.snapshotId(), snapshot.parentId());
    }

    Snapshot snapshot() {
        return snapshot;
    }

    String branch() {
        return branch;
    }

    boolean isStaleOn(TableMetadata table) {
        SnapshotRef head = table.ref(branch);
        return !Objects.equals(head == null ? null : head.snapshotId(), snapshot.parentId());
    }

    /** Reads its manifests on the request's own thread, so that the table's queue does not wait for storage. */
    void readAhead() {
        try {
            files();
        } catch (RuntimeException ignored) {
            // The files of a replay may be gone. The queue finds that out, or meets the same failure.
        }
    }

    /** Only the added entries: the writer may have merged older files into its manifests. */
    Iterable<DataFile> files() {
        if (changes.get().removedDataFiles().iterator().hasNext()
                || changes.get().addedDeleteFiles().iterator().hasNext()) {
            throw new CommitFailedException("The snapshot is labelled an append, but it deletes rows");
        }
        return changes.get().addedDataFiles();
    }

    /** Whether {@code other} may be this writer's own work, which only the writer's validation can tell. */
    boolean mayRepeat(Snapshot other) {
        return other.summary() != null && progressKeys.stream().anyMatch(other.summary()::containsKey);
    }

    void copySummaryTo(AppendFiles again) {
        snapshot.summary().forEach((key, value) -> {
            if (!COMPUTED.matcher(key).matches() && !EnvironmentContext.get().containsKey(key)) {
                again.set(key, value);
            }
        });
    }

    /** Lets Iceberg's own code read and work out snapshots on metadata that is not stored anywhere. */
    static Table inMemory(TableMetadata metadata, FileIO io, long newSnapshotId) {
        String folder = TableBackend.metadataFolder(metadata.location(), metadata.properties());
        TableOperations draft = new DraftTableOperations(io, name -> folder + name, metadata) {
            @Override
            public long newSnapshotId() {
                return newSnapshotId;
            }
        };
        return new BaseTable(draft, "draft", report -> {});
    }
}
