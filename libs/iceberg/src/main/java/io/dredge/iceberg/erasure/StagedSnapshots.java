package io.dredge.iceberg.erasure;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;

/** The snapshots that wait to be published: no branch or tag has reached them, and none has been picked from them. */
final class StagedSnapshots {
    private final TableMetadata metadata;
    private final List<Snapshot> all;

    StagedSnapshots(TableMetadata metadata) {
        this.metadata = metadata;
        Set<String> published = new HashSet<>();
        metadata.snapshotLog().forEach(entry -> published.add(Long.toString(entry.snapshotId())));
        for (SnapshotRef ref : metadata.refs().values()) {
            for (Snapshot snapshot : SnapshotUtil.ancestorsOf(ref.snapshotId(), metadata::snapshot)) {
                published.add(Long.toString(snapshot.snapshotId()));
                if (snapshot.summary() != null) {
                    published.add(snapshot.summary().getOrDefault(SnapshotSummary.SOURCE_SNAPSHOT_ID_PROP, ""));
                }
            }
        }
        all = metadata.snapshots().stream()
                .filter(snapshot ->
                        snapshot.summary() != null && !published.contains(Long.toString(snapshot.snapshotId())))
                .toList();
    }

    List<Snapshot> all() {
        return all;
    }

    /** An append can be picked onto any later version. Other writes are published by a fast-forward of their branch. */
    boolean needsItsParentAsHead(Snapshot write) {
        Long parent = write.parentId();
        return !DataOperations.APPEND.equals(write.operation())
                && parent != null
                && metadata.refs().values().stream().anyMatch(ref -> ref.isBranch() && ref.snapshotId() == parent);
    }

    /** Whether a new snapshot on this head could stop a staged write from being published. */
    boolean dependOn(long head) {
        return all.stream().anyMatch(write -> {
            Long parent = write.parentId();
            // An overwrite of partitions can be picked later, while all the files that it removes are still there.
            boolean picked = Boolean.parseBoolean(write.summary().get(SnapshotSummary.REPLACE_PARTITIONS_PROP));
            return parent != null
                    && (picked
                            ? SnapshotUtil.isAncestorOf(head, parent, metadata::snapshot)
                            : parent == head && needsItsParentAsHead(write));
        });
    }
}
