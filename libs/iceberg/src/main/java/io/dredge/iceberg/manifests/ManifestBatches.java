package io.dredge.iceberg.manifests;

import java.util.ArrayList;
import java.util.List;

/** Limits how many manifests are read at once by their size, since each is in memory while it is decoded. */
public final class ManifestBatches {
    private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 32;

    private ManifestBatches() {}

    /** Consecutive manifests that together take a small part of the heap, or else one manifest. */
    public static List<List<ListedManifest>> of(List<ListedManifest> manifests) {
        List<List<ListedManifest>> batches = new ArrayList<>();
        for (int start = 0, end = 0; start < manifests.size(); start = end) {
            long bytes = manifests.get(end++).bytes();
            while (end < manifests.size() && bytes + manifests.get(end).bytes() <= MOST_BYTES) {
                bytes += manifests.get(end++).bytes();
            }
            batches.add(manifests.subList(start, end));
        }
        return batches;
    }
}
