package io.dredge.iceberg.compaction;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.iceberg.catalog.IcebergContext;
import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.files.PositionDeletes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expressions;

/**
 * Finds the delete files that hit no row. Later commits cannot revive one: a file that is added with an older sequence
 * number holds only rows that were in the table already.
 */
record DanglingDeleteFinder(IcebergContext context, TableMetadata table, RewritePlan plan, ManifestListings listings) {
    /** The ids of those that are dead at the branch's head once the given data files are replaced. */
    Set<String> after(Set<String> replaced) {
        Snapshot head = table.snapshot(table.ref(plan.branch()).snapshotId());
        Set<String> dead = ConcurrentHashMap.newKeySet();
        listings.files(table, head.deleteManifests(context.backend().io()))
                .forEach(file -> dead.add(DeleteEntry.id(file)));
        if (dead.isEmpty()) {
            return dead;
        }
        Set<DeleteFile> needed = Collections.newSetFromMap(new IdentityHashMap<>());
        Set<DeleteFile> losingTargets = Collections.newSetFromMap(new IdentityHashMap<>());
        Map<DeleteFile, List<String>> possibleTargets = new IdentityHashMap<>();
        BranchScans.forEachFile(context, table, plan.branch(), Expressions.alwaysTrue(), task -> {
            boolean isReplaced = replaced.contains(task.file().location());
            for (DeleteFile deletes : task.deletes()) {
                if (!BranchScans.coversPartition(deletes)) {
                    boolean reachesNewFiles = deletes.content() == FileContent.EQUALITY_DELETES
                            && deletes.dataSequenceNumber() > plan.sequence();
                    if (!isReplaced || reachesNewFiles) {
                        needed.add(deletes);
                    }
                } else if (isReplaced) {
                    losingTargets.add(deletes);
                } else if (!BranchScans.predates(deletes, task.file())) {
                    possibleTargets
                            .computeIfAbsent(deletes, key -> new ArrayList<>())
                            .add(task.file().location());
                }
            }
        });
        needed.forEach(deletes -> dead.remove(DeleteEntry.id(deletes)));
        PositionDeletes positions = new PositionDeletes(table, context.storage());
        ParallelCalls.forEach(List.copyOf(possibleTargets.keySet()), deletes -> {
            DeleteEntry entry = DeleteEntry.of(deletes);
            Set<String> targets = new HashSet<>(possibleTargets.getOrDefault(deletes, List.of()));
            if (!losingTargets.contains(deletes)
                    || !positions.read(entry, targets::contains).isEmpty()) {
                dead.remove(entry.id());
            }
        });
        return dead;
    }
}
