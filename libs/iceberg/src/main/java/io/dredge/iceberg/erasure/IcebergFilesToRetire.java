package io.dredge.iceberg.erasure;

import io.dredge.core.erasure.MatchedFile;
import io.dredge.iceberg.cleanup.IcebergCleanup;
import io.dredge.iceberg.erasure.ManifestInventory.View;
import io.dredge.iceberg.manifests.ListedManifest;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * Foresees, without writing anything, what {@link HistoryRewrite} and {@link IcebergHistoryDrop} will leave
 * unreachable.
 */
record IcebergFilesToRetire(ErasureContext erasure) {
    Set<String> of(List<MatchedFile> matchedFiles) {
        TableMetadata metadata = erasure.metadata();
        View view = erasure.inventory().read(metadata);
        Set<String> rewritten = new HashSet<>(MatchedFile.locations(matchedFiles));
        view.positionDeletesFor(rewritten, Set.of()).forEach(file -> rewritten.add(file.location()));
        Set<ListedManifest> manifests = view.manifests().stream()
                .filter(manifest -> view.hasTraces(manifest)
                        || erasure.inventory().contents(manifest).names(rewritten))
                .collect(Collectors.toSet());
        MetadataSearch traces = new MetadataSearch(erasure);
        List<Snapshot> changed = metadata.snapshots().stream()
                .filter(snapshot -> (!erasure.backend().rewritesHistory() && traces.in(snapshot))
                        || erasure.inventory().manifestsOf(snapshot.manifestListLocation()).stream()
                                .anyMatch(manifests::contains))
                .toList();
        Set<String> files = new HashSet<>(rewritten);
        manifests.forEach(manifest -> files.add(manifest.location()));
        changed.forEach(snapshot -> files.add(snapshot.manifestListLocation()));
        metadata.statisticsFiles().forEach(file -> files.add(file.path()));
        metadata.partitionStatisticsFiles().forEach(file -> files.add(file.path()));
        if (erasure.backend().rewritesHistory()) {
            metadata.previousFiles().forEach(earlier -> files.add(earlier.file()));
            files.add(metadata.metadataFileLocation());
        } else {
            files.addAll(IcebergHistoryDrop.freedBy(
                    new IcebergHistoryDrop(erasure).withoutHeads(changed), new IcebergCleanup(erasure.context())));
        }
        return files;
    }
}
