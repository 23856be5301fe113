package io.dredge.iceberg.health;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.inspection.TableInspection;
import io.dredge.iceberg.catalog.IcebergContext;
import io.dredge.iceberg.manifests.ListedManifest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a snapshot's manifests. A manifest never changes, so the next inspection reads only those that are
 * not here.
 *
 * @param leading the column whose bounds were kept
 * @param specs the partitionings as they were read, which a change of a column's type alters
 */
record ManifestContentsCache(
        Types.@Nullable NestedField leading, String specs, Map<ListedManifest, ManifestContents> contents)
        implements TableInspection.Memo {
    private static final int BYTES_FOR_A_MANIFEST = 500;
    private static final int BYTES_FOR_A_FILE = 120;
    private static final int BYTES_FOR_BOUNDS = 120;

    static ManifestContentsCache of(
            IcebergContext context,
            List<ManifestFile> manifests,
            Types.@Nullable NestedField leading,
            TableInspection.@Nullable Memo earlier) {
        String specs = context.metadata().specs().stream()
                .map(PartitionSpec::partitionType)
                .toList()
                .toString();
        Map<ListedManifest, ManifestContents> known = earlier instanceof ManifestContentsCache read
                        && Objects.equals(read.leading, leading)
                        && read.specs.equals(specs)
                ? read.contents
                : Map.of();
        Map<ListedManifest, ManifestContents> contents = new ConcurrentHashMap<>();
        List<ManifestFile> unread = new ArrayList<>();
        for (ManifestFile manifest : manifests) {
            ManifestContents kept = known.get(ListedManifest.of(manifest));
            if (kept != null) {
                contents.put(ListedManifest.of(manifest), kept);
            } else if (manifest.hasAddedFiles() || manifest.hasExistingFiles()) {
                unread.add(manifest);
            }
        }
        ParallelCalls.forEach(
                unread,
                manifest ->
                        contents.put(ListedManifest.of(manifest), ManifestContents.read(context, manifest, leading)));
        return new ManifestContentsCache(leading, specs, Map.copyOf(contents));
    }

    @Override
    public long bytes() {
        long forAFile = (long) BYTES_FOR_A_FILE + (leading == null ? 0 : BYTES_FOR_BOUNDS);
        return contents.values().stream()
                .mapToLong(read -> BYTES_FOR_A_MANIFEST
                        + forAFile * (read.data().size() + read.deletes().size()))
                .sum();
    }
}
