package io.dredge.hudi.state;

import static java.util.Objects.requireNonNull;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.hudi.client.HudiExceptionTranslator;
import io.dredge.hudi.client.HudiFiles;
import io.dredge.hudi.state.HudiFileSlice.Part;
import io.dredge.storage.StoredFile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodiePartitionMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.CollectionUtils;
import org.apache.hudi.metadata.HoodieBackedTableMetadata;
import org.apache.hudi.storage.StoragePathInfo;

/** Finds a table's files where its readers do, in the metadata table or else in storage, and sorts them into slices. */
final class FileGroupLoader {
    /** Hudi's objects take some kilobytes for each file, so a large table is handed to it a few partitions at a time. */
    private static final int FILES_IN_A_VIEW = 20_000;

    private static final int FEWEST_PARTITIONS_IN_A_LOOKUP = 50;
    private static final int MOST_LOOKUPS = 25;

    private FileGroupLoader() {}

    record Loaded(Set<String> partitions, Map<String, FileGroupHistory> groups) {}

    static Loaded load(HudiTableState table) {
        Map<String, List<Part>> files = new HashMap<>(files(table));
        return new Loaded(Set.copyOf(files.keySet()), read(table, files));
    }

    /** By partition, committed or not. */
    private static Map<String, List<Part>> files(HudiTableState table) {
        if (!table.config().isMetadataTableAvailable()) {
            return listed(table);
        }
        String folder = table.metadataLocation();
        return table.host()
                .memory()
                .listings
                .get(table.completed(), absent -> HudiExceptionTranslator.get(folder, () -> indexed(table)));
    }

    /** Empties {@code all} as it goes, so that no name is held twice. */
    private static Map<String, FileGroupHistory> read(HudiTableState table, Map<String, List<Part>> all) {
        Set<String> givenUp = table.plans().givenUp();
        Map<String, String> replacedBy = table.call(() -> replacements(table));
        NavigableMap<String, FileGroupHistory> groups = new TreeMap<>();
        BiConsumer<String, FileGroupHistory> adding =
                table.host().memory().sharing(table.ref().key(), groups);
        Set<String> partitions = new HashSet<>();
        List<StoragePathInfo> files = new ArrayList<>();
        for (Iterator<Map.Entry<String, List<Part>>> rest = all.entrySet().iterator(); rest.hasNext(); ) {
            Map.Entry<String, List<Part>> partition = rest.next();
            for (Part file : partition.getValue()) {
                if (!givenUp.contains(file.name()) && isCommitted(table, file.name())) {
                    partitions.add(partition.getKey());
                    String location = table.location(partition.getKey(), file.name());
                    files.add(HudiFiles.describe(new StoredFile(location, file.size(), Instant.EPOCH)));
                }
            }
            rest.remove();
            if (files.size() >= FILES_IN_A_VIEW || !rest.hasNext()) {
                table.run(() -> slice(table, partitions, files, replacedBy, adding));
                partitions.clear();
                files.clear();
            }
        }
        table.host().memory().share(table.ref().key(), groups);
        return groups;
    }

    private static boolean isCommitted(HudiTableState table, String name) {
        boolean bearsItsSlice = !table.isModern() && HudiFileNames.isLog(name);
        return HudiFileNames.instant(name)
                .filter(instant -> table.isCommitted(instant)
                        || (bearsItsSlice && table.plans().compactions().containsKey(instant)))
                .isPresent();
    }

    private static Map<String, String> replacements(HudiTableState table) {
        Map<String, String> replacedBy = new HashMap<>();
        for (HoodieInstant replacement :
                table.timeline().getCompletedReplaceTimeline().getInstants()) {
            String instant = replacement.requestedTime();
            table.commit(instant).orElseThrow().replaced().forEach(group -> replacedBy.putIfAbsent(group, instant));
        }
        return replacedBy;
    }

    private static void slice(
            HudiTableState table,
            Set<String> partitions,
            List<StoragePathInfo> files,
            Map<String, String> replacedBy,
            BiConsumer<String, FileGroupHistory> groups) {
        HoodieTimeline visible = table.timeline().getWriteTimeline().filterCompletedAndCompactionInstants();
        try (HoodieTableFileSystemView view = new HoodieTableFileSystemView(table.meta(), visible, files)) {
            for (String partition : partitions) {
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
                            List<Part> since = scheduled ? slices.remove(0).logs() : List.of();
                            slices.removeIf(slice -> slice.parts().isEmpty());
                            if (!slices.isEmpty()) {
                                groups.accept(id, new FileGroupHistory(List.copyOf(slices), since, replacedBy.get(id)));
                            }
                        });
            }
        }
    }

    private static Map<String, List<Part>> indexed(HudiTableState table) throws Exception {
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
            Map<String, List<Part>> files = new HashMap<>();
            partitions.values().forEach(partition -> files.put(partition, List.of()));
            int atOnce = Math.max(FEWEST_PARTITIONS_IN_A_LOOKUP, partitions.size() / MOST_LOOKUPS + 1);
            for (List<String> some : CollectionUtils.batches(List.copyOf(partitions.keySet()), atOnce)) {
                index.getAllFilesInPartitions(some)
                        .forEach((folder, within) -> files.put(
                                requireNonNull(partitions.get(folder)),
                                within.stream()
                                        .map(file -> new Part(file.getPath().getName(), file.getLength()))
                                        .toList()));
            }
            return files;
        }
    }

    private static Map<String, List<Part>> listed(HudiTableState table) {
        Map<String, List<Part>> files = new HashMap<>();
        Set<String> partitions = new HashSet<>();
        try (Stream<StoredFile> listing = table.storage().list(table.location())) {
            listing.forEach(file -> {
                String path = file.location().substring(table.location().length() + 1);
                String partition = Locations.parent(path);
                if (Locations.name(path).startsWith(HoodiePartitionMetadata.HOODIE_PARTITION_METAFILE_PREFIX)) {
                    partitions.add(partition);
                } else {
                    files.computeIfAbsent(partition, first -> new ArrayList<>())
                            .add(new Part(Locations.name(path), file.size()));
                }
            });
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
