package io.dredge.iceberg.health;

import io.dredge.core.inspection.TableInspection;
import io.dredge.iceberg.catalog.IcebergContext;
import io.dredge.iceberg.manifests.ListedManifest;
import io.dredge.iceberg.storage.Memoization;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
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
        List<ManifestFile> live = manifests.stream()
                .filter(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())
                .toList();
        Map<ListedManifest, ManifestContents> contents = new ConcurrentHashMap<>(known);
        contents.keySet().retainAll(live.stream().map(ListedManifest::of).collect(Collectors.toSet()));
        Memoization.addAll(contents, live, ListedManifest::of, file -> ManifestContents.read(context, file, leading));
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
