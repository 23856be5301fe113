package io.dredge.hudi.state;

import static java.util.Objects.requireNonNull;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.hudi.client.HudiExceptionTranslator;
import io.dredge.hudi.client.HudiFiles;
import io.dredge.storage.StoredFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodiePartitionMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.metadata.HoodieBackedTableMetadata;
import org.apache.hudi.storage.StoragePathInfo;

/** Finds a table's files where its readers do, in the metadata table or else in storage, and sorts them into slices. */
final class FileGroupLoader {
    private FileGroupLoader() {}

    /** By partition, committed or not. */
    static Map<String, List<StoragePathInfo>> files(HudiTableState table) {
        if (!table.config().isMetadataTableAvailable()) {
            return listed(table);
        }
        String folder = table.metadataLocation();
        return table.host()
                .memory()
                .listings
                .get(table.completed(), absent -> HudiExceptionTranslator.get(folder, () -> indexed(table)));
    }

    static Map<String, FileGroupHistory> read(HudiTableState table, Map<String, List<StoragePathInfo>> all) {
        Map<String, List<StoragePathInfo>> partitions = new HashMap<>(all);
        Set<String> givenUp = table.plans().givenUp();
        partitions.replaceAll((partition, files) -> files.stream()
                .filter(file -> !givenUp.contains(file.getPath().getName())
                        && isCommitted(table, file.getPath().getName()))
                .toList());
        partitions.values().removeIf(List::isEmpty);
        return table.call(() -> slice(table, partitions));
    }

    private static boolean isCommitted(HudiTableState table, String name) {
        boolean bearsItsSlice = !table.isModern() && HudiFileNames.isLog(name);
        return HudiFileNames.instant(name)
                .filter(instant -> table.isCommitted(instant)
                        || (bearsItsSlice && table.plans().compactions().containsKey(instant)))
                .isPresent();
    }

    private static Map<String, FileGroupHistory> slice(
            HudiTableState table, Map<String, List<StoragePathInfo>> partitions) {
        Map<String, String> replacedBy = new HashMap<>();
        for (HoodieInstant replacement :
                table.timeline().getCompletedReplaceTimeline().getInstants()) {
            String instant = replacement.requestedTime();
            table.commit(instant).orElseThrow().replaced().forEach(group -> replacedBy.putIfAbsent(group, instant));
        }
        Map<String, FileGroupHistory> groups = new TreeMap<>();
        HoodieTimeline visible = table.timeline().getWriteTimeline().filterCompletedAndCompactionInstants();
        List<StoragePathInfo> files =
                partitions.values().stream().flatMap(List::stream).toList();
        try (HoodieTableFileSystemView view = new HoodieTableFileSystemView(table.meta(), visible, files)) {
            for (String partition : partitions.keySet()) {
                Stream.concat(view.getAllFileGroups(partition), view.getAllReplacedFileGroups(partition))
                        .forEach(group -> {
                            String id = HudiFileSlice.idOf(
                                    partition, group.getFileGroupId().getFileId());
                            List<HudiFileSlice> slices = new ArrayList<>(group.getAllFileSlices()
                                    .map(HudiFileSlice::of)
                                    .toList());
                            boolean scheduled = !slices.isEmpty()
                                    && table.plans()
                                            .compactions()
                                            .containsKey(slices.get(0).instant());
                            List<HudiFileSlice.Part> since =
                                    scheduled ? slices.remove(0).logs() : List.of();
                            slices.removeIf(slice -> slice.parts().isEmpty());
                            if (!slices.isEmpty()) {
                                groups.put(id, new FileGroupHistory(List.copyOf(slices), since, replacedBy.get(id)));
                            }
                        });
            }
        }
        return groups;
    }

    private static Map<String, List<StoragePathInfo>> indexed(HudiTableState table) throws Exception {
        HoodieTableMetaClient meta = table.meta();
        try (HoodieBackedTableMetadata index = new HoodieBackedTableMetadata(
                new HoodieLocalEngineContext(meta.getStorageConf()),
                meta.getStorage(),
                HoodieMetadataConfig.newBuilder().enable(true).build(),
                table.location(),
                true)) {
            // The client keeps the cause to itself, and most often it is a request that storage has failed.
            if (!index.enabled()) {
                throw new DredgeException(
                        ErrorCode.STORAGE_FAILED,
                        "The metadata table in " + table.metadataLocation() + " cannot be opened");
            }
            Map<String, String> partitions = new HashMap<>();
            for (String partition : index.getAllPartitionPaths()) {
                partitions.put(
                        FSUtils.constructAbsolutePath(meta.getBasePath(), partition)
                                .toString(),
                        partition);
            }
            Map<String, List<StoragePathInfo>> files = new HashMap<>();
            partitions.values().forEach(partition -> files.put(partition, List.of()));
            index.getAllFilesInPartitions(partitions.keySet())
                    .forEach((folder, within) -> files.put(requireNonNull(partitions.get(folder)), within));
            return files;
        }
    }

    private static Map<String, List<StoragePathInfo>> listed(HudiTableState table) {
        Map<String, List<StoragePathInfo>> files = new HashMap<>();
        Set<String> partitions = new HashSet<>();
        for (StoredFile file : HudiFiles.list(table.storage(), table.location())) {
            String path = file.location().substring(table.location().length() + 1);
            String partition = Locations.parent(path);
            if (Locations.name(path).startsWith(HoodiePartitionMetadata.HOODIE_PARTITION_METAFILE_PREFIX)) {
                partitions.add(partition);
            } else {
                files.computeIfAbsent(partition, first -> new ArrayList<>()).add(HudiFiles.describe(file));
            }
        }
        partitions.forEach(partition -> files.putIfAbsent(partition, List.of()));
        // A reader takes only a folder with Hudi's marker for a partition.
        files.keySet()
                .removeIf(folder -> folder.startsWith(".")
                        || folder.startsWith("_dredge")
                        || !(folder.isEmpty() || partitions.contains(folder)));
        return files;
    }
}
