package io.dredge.coordinator.commit;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dredge.core.cleanup.Locations;
import io.dredge.storage.Storage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.core.task.support.ExecutorServiceAdapter;
import org.springframework.stereotype.Component;

/** Puts appends that lost a race on their branch's new head, one after another, within one step. */
final class AppendRebaser {
    /** Iceberg sleeps for 10 ms whenever it waits for another thread, which would be most of an append's time. */
    private static final ExecutorService SAME_THREAD = new ExecutorServiceAdapter(new SyncTaskExecutor());

    private final BufferedMetadataFiles io;
    private final RecentlyAddedFiles addedFiles;
    private final Set<String> inUse = new HashSet<>();
    /** The table with its refs' snapshots alone, so that a long history costs nothing here. */
    private TableMetadata heads;

    AppendRebaser(TableMetadata table, Storage storage, RecentlyAddedFiles addedFiles) {
        this.addedFiles = addedFiles;
        io = new BufferedMetadataFiles(storage);
        // Merging a little sooner than the writers would saves each of them from merging the same manifests in vain.
        int mergeAt = table.propertyAsInt(
                TableProperties.MANIFEST_MIN_MERGE_COUNT, TableProperties.MANIFEST_MIN_MERGE_COUNT_DEFAULT);
        heads = TableMetadataParser.fromJson(TableMetadataParser.toJson(TableMetadata.buildFrom(table)
                .suppressHistoricalSnapshots()
                .setProperties(Map.of(TableProperties.MANIFEST_MIN_MERGE_COUNT, Integer.toString(mergeAt / 2)))
                .build()));
    }

    /** Throws {@code CommitFailedException} if the writer must check the append again itself. */
    TableMetadata apply(AppendCommit append, TableMetadata table) {
        Snapshot sent = append.snapshot();
        Table draft = AppendCommit.inMemory(heads, io, sent.snapshotId());
        List<Set<String>> addedSince = between(append, table).stream()
                .map(other -> addedFiles.of(draft, other))
                .toList();
        AppendFiles again = draft.newAppend()
                .toBranch(append.branch())
                .scanManifestsWith(SAME_THREAD)
                .writeManifestsWith(SAME_THREAD, 1);
        Set<String> paths = new HashSet<>();
        for (DataFile file : append.files()) {
            String path = Locations.canonical(file.location());
            if (addedSince.stream().noneMatch(added -> added.contains(path)) && paths.add(path)) {
                again.appendFile(file);
            }
        }
        append.copySummaryTo(again);
        Snapshot rebased = again.apply();
        TableMetadata next = with(table, AppendCommit.copyOf(rebased), append.branch());
        heads = with(heads, rebased, append.branch());
        inUse.add(rebased.manifestListLocation());
        rebased.allManifests(io).forEach(manifest -> inUse.add(manifest.path()));
        addedFiles.put(rebased, paths);
        return next;
    }

    void storeFiles() {
        io.store(inUse);
    }

    /** The snapshots that the writer has not seen. */
    private static List<Snapshot> between(AppendCommit append, TableMetadata table) {
        Long parent = append.snapshot().parentId();
        SnapshotRef head = table.ref(append.branch());
        if (head == null || !head.isBranch()) {
            throw new CommitFailedException("There is no branch %s", append.branch());
        }
        List<Snapshot> unseen = new ArrayList<>();
        for (Long id = head.snapshotId(); !Objects.equals(id, parent); ) {
            Snapshot other = id == null ? null : table.snapshot(id);
            if (other == null || other.manifestListLocation() == null || append.mayRepeat(other)) {
                throw new CommitFailedException(
                        "Branch %s has changed in a way that the writer must check", append.branch());
            }
            unseen.add(other);
            id = other.parentId();
        }
        return unseen;
    }

    private static TableMetadata with(TableMetadata table, Snapshot snapshot, String branch) {
        return TableMetadata.buildFrom(table)
                .setBranchSnapshot(snapshot, branch)
                .discardChanges()
                .build();
    }

    /** The data files that recent snapshots added, which every append that is put on top of them is checked against. */
    @Component
    static class RecentlyAddedFiles {
        private static final int MOST_PATHS = 200_000;

        private final Cache<String, Set<String>> byManifestList = Caffeine.newBuilder()
                .maximumWeight(MOST_PATHS)
                .weigher((String list, Set<String> paths) -> 1 + paths.size())
                .expireAfterAccess(Duration.ofMinutes(2))
                .executor(Runnable::run)
                .build();

        Set<String> of(Table table, Snapshot snapshot) {
            return byManifestList.get(snapshot.manifestListLocation(), list -> {
                Set<String> paths = new HashSet<>();
                AppendCommit.changesOf(table, snapshot)
                        .addedDataFiles()
                        .forEach(file -> paths.add(Locations.canonical(file.location())));
                return paths;
            });
        }

        void put(Snapshot snapshot, Set<String> paths) {
            byManifestList.put(snapshot.manifestListLocation(), paths);
        }
    }
}
