package io.dredge.iceberg.erasure;

import io.dredge.core.erasure.MatchedFile;
import io.dredge.core.erasure.SearchScope;
import io.dredge.iceberg.cleanup.IcebergCleanup;
import io.dredge.iceberg.erasure.ManifestInventory.View;
import io.dredge.iceberg.manifests.ListedManifest;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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
        IcebergTableSearch search = new IcebergTableSearch(erasure, SearchScope.THOROUGH);
        Set<ListedManifest> manifests = search.manifestsHolding(view, rewritten);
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
            files.addAll(IcebergHistoryDrop.freedBy(
                    new IcebergHistoryDrop(erasure).withoutHeads(changed), new IcebergCleanup(erasure.context())));
        }
        return files;
    }
}
