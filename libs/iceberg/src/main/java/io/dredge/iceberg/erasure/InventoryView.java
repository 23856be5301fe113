package io.dredge.iceberg.erasure;

import io.dredge.iceberg.manifests.ListedManifest;
import io.dredge.tables.FileNumbers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

/**
 * The manifests and files of one state of a table. A file that several manifests list is given as the first has it.
 * The current snapshot's come first, so that its row ids win where an upgrade gave branches their own.
 */
final class InventoryView {
    private final ManifestInventory inventory;
    private final FileNumbers numbers;
    private final TableMetadata metadata;
    private final List<ListedManifest> manifests;
    private final RoaringBitmap live;
    private final RoaringBitmap current;

    InventoryView(
            ManifestInventory inventory,
            TableMetadata metadata,
            List<ListedManifest> manifests,
            List<ListedManifest> ofCurrentSnapshot) {
        this.inventory = inventory;
        this.metadata = metadata;
        this.manifests = manifests;
        numbers = inventory.numbers();
        live = liveIn(manifests);
        current = liveIn(ofCurrentSnapshot);
    }

    TableMetadata metadata() {
        return metadata;
    }

    List<ListedManifest> manifests() {
        return manifests;
    }

    boolean has(String key) {
        return live.contains(numbers.of(key));
    }

    boolean isCurrent(String key) {
        return current.contains(numbers.of(key));
    }

    /**
     * Gives each file of the chosen manifests once, on the caller's thread.
     *
     * @param given the numbers of the files to leave out, to which the others are added
     */
    void forEachFile(Predicate<ListedManifest> chosen, RoaringBitmap given, Consumer<IcebergReferencedFile> action) {
        RoaringBitmap covered = given.clone();
        List<ListedManifest> toRead = new ArrayList<>();
        for (ListedManifest manifest : manifests) {
            RoaringBitmap files = inventory.index(manifest).live();
            if (chosen.test(manifest) && !covered.contains(files)) {
                covered.or(files);
                toRead.add(manifest);
            }
        }
        inventory.forEachLiveFile(toRead, given::checkedAdd, action);
    }

    /** The files that have one of the {@linkplain ManifestIndex#termsOf terms}, such as a key or a location. */
    List<IcebergReferencedFile> find(Set<String> terms) {
        RoaringBitmap wanted = numbers.of(terms);
        RoaringBitmap missing = wanted.clone();
        List<ListedManifest> toRead = new ArrayList<>();
        for (ListedManifest manifest : manifests) {
            ManifestIndex index = inventory.index(manifest);
            if (RoaringBitmap.intersects(index.terms(), missing)) {
                toRead.add(manifest);
                // A key belongs to one file, which other manifests can only repeat.
                missing.andNot(index.live());
            }
        }
        Map<String, IcebergReferencedFile> files = new LinkedHashMap<>();
        inventory.lookUp(toRead, wanted).forEach(file -> files.putIfAbsent(file.key(), file));
        return List.copyOf(files.values());
    }

    /** The position deletes that name one of the data files, lie in the partition of one, or are among {@code others}. */
    List<IcebergReferencedFile> positionDeletesFor(Set<String> dataFiles, Set<String> others) {
        Set<String> terms = new HashSet<>(others);
        dataFiles.forEach(location -> terms.add(ManifestIndex.deletesInFile(location)));
        find(dataFiles).forEach(file -> terms.add(ManifestIndex.deletesInPartition(file.partition())));
        return find(terms).stream()
                .filter(file -> file.content() == FileContent.POSITION_DELETES)
                .toList();
    }

    boolean hasEqualityDeletesBy(int column) {
        int term = numbers.of(ManifestIndex.deletesByColumn(column));
        return manifests.stream()
                .anyMatch(manifest -> inventory.index(manifest).terms().contains(term));
    }

    /** A removed file that an older snapshot still reads is judged by its content, not by its entry. */
    boolean hasTraces(ListedManifest manifest) {
        ManifestIndex index = inventory.index(manifest);
        return index.traces() || !live.contains(index.doubtful());
    }

    /** The manifests that name one of the files, or that show someone themselves. */
    Set<ListedManifest> manifestsHolding(Set<String> locations) {
        RoaringBitmap wanted = numbers.of(locations);
        return manifests.stream()
                .filter(manifest -> hasTraces(manifest)
                        || RoaringBitmap.intersects(inventory.index(manifest).terms(), wanted)
                        || RoaringBitmap.intersects(inventory.index(manifest).doubtful(), wanted))
                .collect(Collectors.toSet());
    }

    private RoaringBitmap liveIn(List<ListedManifest> some) {
        return RoaringBitmap.or(
                some.stream().map(manifest -> inventory.index(manifest).live()).iterator());
    }
}
