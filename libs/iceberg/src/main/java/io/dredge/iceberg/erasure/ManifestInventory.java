package io.dredge.iceberg.erasure;

import io.dredge.core.erasure.IdentityMatcher;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.erasure.IcebergSubjectMatcher.Bounds;
import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.manifests.AvroHeader;
import io.dredge.iceberg.manifests.ListedManifest;
import io.dredge.iceberg.manifests.ManifestEntry;
import io.dredge.iceberg.manifests.ManifestReader;
import io.dredge.iceberg.manifests.ManifestReader.Fields;
import io.dredge.iceberg.storage.Memoization;
import io.dredge.storage.Storage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** What a table's manifests say. They never change, so a later look at the same table reads only the new ones. */
final class ManifestInventory {
    private static final long MOST_KEPT_BYTES = 32L << 20;

    /**
     * @param removed the keys of the files that the manifest records as removed
     * @param doubtful those of them whose entries may show someone
     * @param traces its header, its partitions' summary in the list, or a live entry's bounds show someone
     */
    record Contents(List<IcebergReferencedFile> live, List<String> removed, List<String> doubtful, boolean traces) {
        boolean names(Set<String> locations) {
            return live.stream().map(IcebergReferencedFile::location).anyMatch(locations::contains)
                    || doubtful.stream().anyMatch(locations::contains);
        }
    }

    private final Storage storage;
    private final IcebergSubjectMatcher subjectMatcher;
    private final Map<String, List<ListedManifest>> lists = new ConcurrentHashMap<>();
    private final Map<ListedManifest, Contents> manifests = new ConcurrentHashMap<>();
    // History names the same manifests and files again and again.
    private final Map<Object, Object> shared = new ConcurrentHashMap<>();
    private final Map<String, byte[]> kept = new ConcurrentHashMap<>();
    private final AtomicLong keptBytes = new AtomicLong();

    ManifestInventory(Storage storage, IcebergSubjectMatcher subjectMatcher) {
        this.storage = storage;
        this.subjectMatcher = subjectMatcher;
    }

    /** Reads the chosen manifests of the chosen snapshots. */
    View read(TableMetadata metadata, Predicate<Snapshot> snapshots, Predicate<ListedManifest> chosen) {
        List<Snapshot> newestFirst = new ArrayList<>(metadata.snapshots());
        if (metadata.currentSnapshot() != null) {
            newestFirst.add(metadata.currentSnapshot());
        }
        Collections.reverse(newestFirst);
        List<String> locations = newestFirst.stream()
                .filter(snapshots)
                .map(ManifestInventory::listOf)
                .distinct()
                .toList();
        Memoization.addAll(lists, locations, Function.identity(), this::readList);
        Set<ListedManifest> listed = new LinkedHashSet<>();
        locations.forEach(list -> manifestsOf(list).stream().filter(chosen).forEach(listed::add));
        Memoization.addAll(manifests, listed, Function.identity(), this::readManifest);
        return new View(metadata, listed);
    }

    View read(TableMetadata metadata) {
        return read(metadata, snapshot -> true, manifest -> true);
    }

    List<ListedManifest> manifestsOf(String list) {
        return Objects.requireNonNull(lists.get(list));
    }

    Contents contents(ListedManifest manifest) {
        return Objects.requireNonNull(manifests.get(manifest));
    }

    byte[] bytes(String location) {
        byte[] content = kept.get(location);
        if (content == null) {
            content = storage.readAll(location);
            if (keptBytes.addAndGet(content.length) <= MOST_KEPT_BYTES) {
                kept.put(location, content);
            }
        }
        return content;
    }

    /** Searches a manifest or manifest list that no snapshot names. */
    boolean showsSomeone(String location, AvroHeader header) {
        byte[] content = storage.readAll(location);
        if (header.isManifestList()) {
            return ListedManifest.parseList(location, content, true).stream().anyMatch(this::isInSummary);
        }
        AtomicBoolean found = new AtomicBoolean();
        open(ListedManifest.at(location, content.length), content, Fields.WITH_BOUNDS)
                .forEach(entry ->
                        found.set(found.get() || isNamedForSomeone(entry) || isInBounds(entry, Bounds.LIKELY)));
        return found.get();
    }

    boolean isNamedForSomeone(ManifestEntry entry) {
        String referenced = entry.referencedFile();
        return subjectMatcher.ownerOf(entry.partitionValues()) != IdentityMatcher.NONE
                || subjectMatcher.mentions().in(entry.file().location())
                || (referenced != null && subjectMatcher.mentions().in(referenced));
    }

    boolean isInBounds(ManifestEntry entry, Bounds doubt) {
        return entry.hasBound((column, bound) -> subjectMatcher.isInBound(column, bound, doubt));
    }

    private boolean isInSummary(ListedManifest manifest) {
        return manifest.hasPartitionBound(
                (position, bound) -> subjectMatcher.isInPartitionBound(manifest.specId(), position, bound));
    }

    private static String listOf(Snapshot snapshot) {
        if (snapshot.manifestListLocation() == null) {
            throw new DredgeException(
                    ErrorCode.UNSUPPORTED,
                    "Snapshot " + snapshot.snapshotId() + " has no manifest list: expire it first");
        }
        return snapshot.manifestListLocation();
    }

    private List<ListedManifest> readList(String location) {
        return ListedManifest.parseList(location, bytes(location), true).stream()
                .map(manifest -> share(manifest, ListedManifest.class))
                .toList();
    }

    ManifestReader open(ListedManifest manifest, Fields fields) {
        return open(manifest, bytes(manifest.location()), fields);
    }

    /** Without field ids, nothing tells which column a partition value belongs to. */
    private static ManifestReader open(ListedManifest manifest, byte[] content, Fields fields) {
        ManifestReader reader = new ManifestReader(manifest, content, fields);
        if (!reader.header().hasFieldIds()) {
            throw new DredgeException(
                    ErrorCode.UNSUPPORTED,
                    manifest.location()
                            + " has no field ids: rewrite the table's manifests and expire its snapshots first");
        }
        return reader;
    }

    private Contents readManifest(ListedManifest manifest) {
        List<IcebergReferencedFile> live = new ArrayList<>();
        List<String> removed = new ArrayList<>();
        List<String> doubtful = new ArrayList<>();
        ManifestReader reader = open(manifest, Fields.WITH_BOUNDS);
        AtomicBoolean traces = new AtomicBoolean(
                isInSummary(manifest) || subjectMatcher.inHeader(reader.header().metadata()));
        reader.forEach(entry -> {
            if (entry.isLive()) {
                live.add(share(IcebergReferencedFile.of(entry, subjectMatcher), IcebergReferencedFile.class));
                traces.set(traces.get() || isInBounds(entry, Bounds.EXACT));
            } else {
                String key = DeleteEntry.id(entry.file());
                removed.add(key);
                if (isNamedForSomeone(entry) || isInBounds(entry, Bounds.POSSIBLE)) {
                    doubtful.add(key);
                }
            }
        });
        return new Contents(live, removed, doubtful, traces.get());
    }

    private <T> T share(T value, Class<T> type) {
        return type.cast(shared.computeIfAbsent(value, first -> first));
    }

    /** The manifests and files of one state of the table. */
    final class View {
        private final TableMetadata metadata;
        private final Set<ListedManifest> listed;
        private final Map<String, IcebergReferencedFile> files = new LinkedHashMap<>();

        private View(TableMetadata metadata, Set<ListedManifest> listed) {
            this.metadata = metadata;
            this.listed = listed;
            // The current snapshot comes first, so that its row ids win where an upgrade gave branches their own.
            live(listed.stream()).forEach(file -> files.putIfAbsent(file.key(), file));
        }

        TableMetadata metadata() {
            return metadata;
        }

        Set<ListedManifest> manifests() {
            return listed;
        }

        Collection<IcebergReferencedFile> files() {
            return files.values();
        }

        boolean has(String key) {
            return files.containsKey(key);
        }

        /** The position deletes that name one of the data files, lie in the partition of one, or are among {@code others}. */
        List<IcebergReferencedFile> positionDeletesFor(Set<String> dataFiles, Set<String> others) {
            Set<String> partitions = files().stream()
                    .filter(file -> dataFiles.contains(file.location()))
                    .map(IcebergReferencedFile::partition)
                    .collect(Collectors.toSet());
            return files().stream()
                    .filter(file -> file.content() == FileContent.POSITION_DELETES)
                    .filter(file -> others.contains(file.location())
                            || (file.referencedFile() == null
                                    ? partitions.contains(file.partition())
                                    : dataFiles.contains(file.referencedFile())))
                    .toList();
        }

        Set<String> currentFiles() {
            Snapshot current = metadata.currentSnapshot();
            List<ListedManifest> named = current == null ? List.of() : lists.getOrDefault(listOf(current), List.of());
            return live(named.stream().filter(listed::contains))
                    .map(IcebergReferencedFile::key)
                    .collect(Collectors.toSet());
        }

        /** A removed file that an older snapshot still reads is judged by its content, not by its entry. */
        boolean hasTraces(ListedManifest manifest) {
            Contents contents = contents(manifest);
            return contents.traces() || !contents.doubtful().stream().allMatch(this::has);
        }

        private Stream<IcebergReferencedFile> live(Stream<ListedManifest> chosen) {
            return chosen.flatMap(manifest -> contents(manifest).live().stream());
        }
    }
}
