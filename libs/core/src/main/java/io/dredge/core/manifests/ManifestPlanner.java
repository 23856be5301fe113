package io.dredge.core.manifests;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.TreeMap;

/** Chooses the manifests whose joining would let a query open at most half as many. */
public record ManifestPlanner(ManifestOptions options, long targetBytes) {
    /** Each list is of one kind, and holds manifests of under half the target size. */
    public List<List<ManifestSummary>> plan(List<ManifestSummary> manifests) {
        return manifests.stream()
                .filter(manifest -> manifest.bytes() < targetBytes / 2)
                .collect(groupingBy(ManifestSummary::kind, TreeMap::new, toList()))
                .values()
                .stream()
                .filter(small -> small.size() >= options.minInputManifests() && small.size() >= 2 * expected(small))
                .toList();
    }

    /** At most how many manifests these become. */
    public long expected(List<ManifestSummary> joined) {
        return Math.max(1, (joined.stream().mapToLong(ManifestSummary::bytes).sum() + targetBytes - 1) / targetBytes);
    }
}
