package io.dredge.iceberg.erasure;

import io.dredge.core.cleanup.ExpiryPlan;
import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.ReachableFiles;
import io.dredge.core.erasure.MatchedFile;
import io.dredge.core.erasure.SearchScope;
import io.dredge.iceberg.cleanup.IcebergCleanup;
import io.dredge.iceberg.manifests.ListedManifest;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

/** Expires the snapshots that hold someone, in a catalog that does not let them be rewritten. */
record IcebergHistoryDrop(ErasureContext erasure) {

    void run(Consumer<Set<String>> retiring) {
        InventoryView view = erasure.inventory().read(erasure.metadata());
        IcebergTableSearch search = new IcebergTableSearch(erasure, SearchScope.THOROUGH);
        Set<String> versions = withoutHeads(search.holding(
                view,
                search.among(view, action -> view.forEachFile(manifest -> true, new RoaringBitmap(), action))
                        .holders()));
        if (versions.isEmpty()) {
            return;
        }
        IcebergCleanup cleanup = new IcebergCleanup(erasure.context());
        retiring.accept(freedBy(versions, cleanup));
        cleanup.expire(history -> expiry(versions, erasure.metadata().refs()));
    }

    /** What {@link HistoryRewrite} and the drop will leave unreachable. It writes nothing. */
    Set<String> foresee(List<MatchedFile> matchedFiles) {
        TableMetadata metadata = erasure.metadata();
        InventoryView view = erasure.inventory().read(metadata);
        Set<String> rewritten = new HashSet<>(MatchedFile.locations(matchedFiles));
        view.positionDeletesFor(rewritten, Set.of()).forEach(file -> rewritten.add(file.location()));
        IcebergTableSearch search = new IcebergTableSearch(erasure, SearchScope.THOROUGH);
        Set<ListedManifest> manifests = view.manifestsHolding(rewritten);
        List<Snapshot> changed = search.listingAny(
                manifests,
                snapshot -> !erasure.backend().rewritesHistory() && new MetadataSearch(erasure).in(snapshot));
        Set<String> files = new HashSet<>(rewritten);
        manifests.forEach(manifest -> files.add(manifest.location()));
        changed.forEach(snapshot -> files.add(snapshot.manifestListLocation()));
        metadata.statisticsFiles().forEach(file -> files.add(file.path()));
        metadata.partitionStatisticsFiles().forEach(file -> files.add(file.path()));
        if (erasure.backend().rewritesHistory()) {
            metadata.previousFiles().forEach(earlier -> files.add(earlier.file()));
            files.add(metadata.metadataFileLocation());
        } else {
            files.addAll(freedBy(withoutHeads(changed), new IcebergCleanup(erasure.context())));
        }
        return files;
    }

    /** What a head reads, other than the files that hold someone, passes to its successor. */
    private Set<String> withoutHeads(List<Snapshot> snapshots) {
        return snapshots.stream()
                .filter(snapshot -> !ErasureContext.isHead(erasure.metadata(), snapshot))
                .map(snapshot -> Long.toString(snapshot.snapshotId()))
                .collect(Collectors.toSet());
    }

    /** The files that no other version needs. */
    private static Set<String> freedBy(Set<String> versions, IcebergCleanup cleanup) {
        ReachableFiles needed = new ReachableFiles();
        cleanup.walk(version -> !versions.contains(version), needed);
        Set<String> freed = new HashSet<>();
        cleanup.walk(versions::contains, file -> freed.add(file.location()));
        freed.removeIf(location -> needed.contains(Locations.canonical(location)));
        return freed;
    }

    /** A version that a branch or a tag has been set to meanwhile stays, and is found by the next search. */
    private static ExpiryPlan expiry(Set<String> chosen, Map<String, SnapshotRef> refs) {
        Set<String> versions = new HashSet<>(chosen);
        refs.values().forEach(ref -> versions.remove(Long.toString(ref.snapshotId())));
        return new ExpiryPlan(versions, Set.of(), List.of());
    }
}
