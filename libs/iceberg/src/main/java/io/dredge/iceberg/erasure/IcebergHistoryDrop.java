package io.dredge.iceberg.erasure;

import io.dredge.core.cleanup.ExpiryPlan;
import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.ReachableFiles;
import io.dredge.core.erasure.SearchScope;
import io.dredge.iceberg.cleanup.IcebergCleanup;
import io.dredge.iceberg.erasure.ManifestInventory.View;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/** Expires the snapshots that hold someone, in a catalog that does not let them be rewritten. */
record IcebergHistoryDrop(ErasureContext erasure) {

    void run(Consumer<Set<String>> retiring) {
        TableMetadata base = erasure.metadata();
        View view = erasure.inventory().read(base);
        IcebergTableSearch search = new IcebergTableSearch(erasure, SearchScope.THOROUGH);
        Set<String> versions = withoutHeads(
                search.holding(view, search.among(view, view.files()).holders()));
        if (versions.isEmpty()) {
            return;
        }
        IcebergCleanup cleanup = new IcebergCleanup(erasure.context());
        retiring.accept(freedBy(versions, cleanup));
        cleanup.expire(history -> expiry(versions, erasure.metadata().refs()));
    }

    /** What a head reads, other than the files that hold someone, passes to its successor. */
    Set<String> withoutHeads(List<Snapshot> snapshots) {
        return snapshots.stream()
                .filter(snapshot -> !ErasureContext.isHead(erasure.metadata(), snapshot))
                .map(snapshot -> Long.toString(snapshot.snapshotId()))
                .collect(Collectors.toSet());
    }

    /** The files that no other version needs. */
    static Set<String> freedBy(Set<String> versions, IcebergCleanup cleanup) {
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
