package io.dredge.iceberg.erasure;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.erasure.LeafColumn;
import io.dredge.core.erasure.MatchedFile;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SearchResultCollector;
import io.dredge.core.erasure.SearchScope;
import io.dredge.iceberg.erasure.ManifestInventory.View;
import io.dredge.iceberg.manifests.ListedManifest;
import io.dredge.tables.erasure.GroupedSearch;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Searches what a table's metadata reaches. */
final class IcebergTableSearch extends GroupedSearch<IcebergTableSearch.Planned> {
    /** @param kept some version that outlives the erasure reads the file */
    record Planned(IcebergReferencedFile file, boolean current, boolean kept) {}

    private final ErasureContext erasure;
    private final SearchScope scope;

    IcebergTableSearch(ErasureContext erasure, SearchScope scope) {
        super(Planned.class);
        this.erasure = erasure;
        this.scope = scope;
    }

    /** Searches these files, and no metadata. */
    SearchResultCollector among(View view, Collection<IcebergReferencedFile> files) {
        SearchResultCollector results = new SearchResultCollector();
        scan(planned(view, files), results);
        return results;
    }

    @Override
    protected SearchResult.Coverage list(Consumer<Entry<Planned>> toScan, SearchResultCollector ruledOut) {
        long listed = 0;
        TableMetadata metadata = erasure.metadata();
        HistoryPosition mark = new HistoryPosition(scope.mark(), metadata);
        BiPredicate<Long, Long> inScope = (id, sequence) -> scope.coversAllFiles() || mark.precedes(id, sequence);
        View view = erasure.inventory()
                .read(
                        metadata,
                        snapshot -> inScope.test(snapshot.snapshotId(), snapshot.sequenceNumber()),
                        manifest -> inScope.test(manifest.addedBy(), manifest.sequence()));
        List<IcebergReferencedFile> files = view.files().stream()
                .filter(file -> inScope.test(file.addedBy(), file.sequence()))
                .toList();
        for (Planned planned : planned(view, files)) {
            IcebergReferencedFile file = planned.file();
            if (searchOf(file).isRuledOut()) {
                ruledOut.count(file.isData() ? file.rows() : 0, planned.current(), Map.of());
            } else {
                listed++;
                toScan.accept(new Entry<>(planned, file.size(), 1));
            }
        }
        List<String> versions = metadata.snapshots().stream()
                .map(snapshot -> Long.toString(snapshot.snapshotId()))
                .toList();
        return new SearchResult.Coverage(
                metadata.metadataFileLocation(), HistoryPosition.of(metadata), versions, files.size() - listed);
    }

    @Override
    protected long scan(List<Planned> files, SearchResultCollector results) {
        ParallelCalls.forEach(
                files, planned -> searchOf(planned.file()).run(results, planned.current(), planned.kept()));
        return files.size();
    }

    @Override
    protected SearchResult conclude(SearchResultCollector results, SearchResult.Coverage coverage) {
        if (!scope.coversAllFiles()) {
            return results.findings(coverage);
        }
        TableMetadata metadata = erasure.metadata();
        View view = erasure.inventory().read(metadata);
        MetadataSearch own = new MetadataSearch(erasure);
        boolean traces = view.manifests().stream().anyMatch(view::hasTraces)
                || own.in(metadata)
                || own.inPartitionStatistics(metadata)
                || (!scope.trustsStatistics() && own.inEarlierMetadata(metadata));
        List<MatchedFile> matchedFiles = results.holders();
        List<String> losses = traces || !matchedFiles.isEmpty() ? losses(view, matchedFiles) : List.of();
        return results.findings(coverage, traces, losses, matchedFiles.isEmpty() ? null : obstacle(view));
    }

    private IcebergFileSearch searchOf(IcebergReferencedFile file) {
        return new IcebergFileSearch(erasure, file, !scope.trustsStatistics());
    }

    private List<Planned> planned(View view, Collection<IcebergReferencedFile> files) {
        Set<String> current = view.currentFiles();
        View kept = erasure.backend().rewritesHistory() ? view : erasure.keptVersions(view.metadata());
        // The vectors in one file share its footer.
        Set<String> locations = new HashSet<>();
        return files.stream()
                .filter(file -> locations.add(file.location()))
                .map(file -> new Planned(file, current.contains(file.key()), kept.has(file.key())))
                .toList();
    }

    /** Why the person's rows cannot be blanked, if they are to be and there is a reason. */
    @Nullable
    String obstacle(View view) {
        Set<String> toBlank = erasure.subjectMatcher().search().declaration().columnsToBlank();
        for (LeafColumn column : toBlank.isEmpty() ? List.<LeafColumn>of() : IcebergLeafColumns.of(view.metadata())) {
            if (!toBlank.contains(column.id())) {
                continue;
            }
            if (!column.blankable()) {
                return "column '" + column.name() + "' cannot be blanked, as the table is partitioned by it";
            }
            Integer id = Integer.valueOf(column.id());
            if (view.files().stream().anyMatch(file -> file.equalityIds().contains(id))) {
                return "column '" + column.name() + "' is the key of equality deletes, so blanking it would bring"
                        + " deleted rows back: compact the table and expire its older versions";
            }
        }
        return null;
    }

    /** The snapshots that read a matched file, or whose own metadata shows someone. */
    List<Snapshot> holding(View view, List<MatchedFile> matchedFiles) {
        return listingAny(manifestsHolding(view, MatchedFile.locations(matchedFiles)), new MetadataSearch(erasure)::in);
    }

    /** The manifests that name one of the files, or that show someone themselves. */
    Set<ListedManifest> manifestsHolding(View view, Set<String> files) {
        return view.manifests().stream()
                .filter(manifest -> view.hasTraces(manifest)
                        || erasure.inventory().contents(manifest).names(files))
                .collect(Collectors.toSet());
    }

    /** The snapshots that list one of the manifests, and those that are chosen anyway. */
    List<Snapshot> listingAny(Set<ListedManifest> manifests, Predicate<Snapshot> chosen) {
        return erasure.metadata().snapshots().stream()
                .filter(chosen.or(snapshot -> erasure.inventory().manifestsOf(snapshot.manifestListLocation()).stream()
                        .anyMatch(manifests::contains)))
                .toList();
    }

    private List<String> losses(View view, List<MatchedFile> matchedFiles) {
        Set<Long> affected = BranchHeadUpdater.mustListRemovals(erasure)
                ? holding(view, matchedFiles).stream().map(Snapshot::snapshotId).collect(Collectors.toSet())
                : Set.of();
        return new IcebergHistoryLoss(erasure, view.metadata(), affected, !matchedFiles.isEmpty()).inWords();
    }
}
