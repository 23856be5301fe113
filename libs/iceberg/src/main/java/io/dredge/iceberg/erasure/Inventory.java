package io.dredge.iceberg.erasure;

import io.dredge.core.cleanup.Parallel;
import io.dredge.core.erasure.IdentityMatcher;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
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
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** What a table's manifests say. They never change, so a later look at the same table reads only the new ones. */
final class Inventory {
    private static final long MOST_KEPT_BYTES = 32L << 20;

    /**
     * @param removed the keys of the files that the manifest records as removed
     * @param doubtful those of them whose entries may show someone
     * @param traces its header, or a live entry's bounds, show someone
     */
    record Contents(List<Tracked> live, List<String> removed, List<String> doubtful, boolean traces) {
        boolean names(Set<String> locations) {
            return live.stream().map(Tracked::location).anyMatch(locations::contains)
                    || doubtful.stream().anyMatch(locations::contains);
        }
    }

    private final Storage storage;
    private final Wanted wanted;
    private final Map<String, List<Listed>> lists = new ConcurrentHashMap<>();
    private final Map<Listed, Contents> manifests = new ConcurrentHashMap<>();
    // History names the same manifests and files again and again.
    private final Map<Object, Object> shared = new ConcurrentHashMap<>();
    private final Map<String, byte[]> kept = new ConcurrentHashMap<>();
    private final AtomicLong keptBytes = new AtomicLong();

    Inventory(Storage storage, Wanted wanted) {
        this.storage = storage;
        this.wanted = wanted;
    }

    /** Reads the chosen manifests of the chosen snapshots. */
    View read(TableMetadata metadata, Predicate<Snapshot> snapshots, Predicate<Listed> chosen) {
        List<Snapshot> newestFirst = new ArrayList<>(metadata.snapshots());
        if (metadata.currentSnapshot() != null) {
            newestFirst.add(metadata.currentSnapshot());
        }
        Collections.reverse(newestFirst);
        List<String> locations = newestFirst.stream()
                .filter(snapshots)
                .map(Inventory::listOf)
                .distinct()
                .toList();
        Parallel.forEach(
                locations.stream().filter(list -> !lists.containsKey(list)).toList(),
                list -> lists.put(list, readList(list)));
        Set<Listed> listed = new LinkedHashSet<>();
        locations.forEach(list -> manifestsOf(list).stream().filter(chosen).forEach(listed::add));
        Parallel.forEach(
                listed.stream()
                        .filter(manifest -> !manifests.containsKey(manifest))
                        .toList(),
                manifest -> manifests.put(manifest, readManifest(manifest)));
        return new View(metadata, listed);
    }

    View read(TableMetadata metadata) {
        return read(metadata, snapshot -> true, manifest -> true);
    }

    List<Listed> manifestsOf(String list) {
        return Objects.requireNonNull(lists.get(list));
    }

    Contents contents(Listed manifest) {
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

    static boolean showsSomeone(Entry entry, Wanted wanted, Wanted.Bounds doubt) {
        return isNamedForSomeone(entry, wanted) || entry.hasBound((id, bound) -> wanted.isInBound(id, bound, doubt));
    }

    static boolean isNamedForSomeone(Entry entry, Wanted wanted) {
        String referenced = entry.referencedFile();
        return wanted.ownerOf(entry.partition()) != IdentityMatcher.NONE
                || wanted.mentions().in(entry.location())
                || (referenced != null && wanted.mentions().in(referenced));
    }

    private static String listOf(Snapshot snapshot) {
        if (snapshot.manifestListLocation() == null) {
            throw new DredgeException(
                    ErrorCode.UNSUPPORTED,
                    "Snapshot " + snapshot.snapshotId() + " has no manifest list: expire it first");
        }
        return snapshot.manifestListLocation();
    }

    private List<Listed> readList(String location) {
        return Listed.rowsOf(AvroFile.parse(location, bytes(location))).stream()
                .map(row -> share(Listed.of(row, wanted), Listed.class))
                .toList();
    }

    List<Entry> entries(Listed manifest, AvroFile file) {
        List<Entry> entries = Entry.of(file);
        if (entries.stream().filter(Entry::isLive).count() < manifest.liveFiles()) {
            throw new DredgeException(
                    ErrorCode.CORRUPT_FILE, manifest.location() + " is damaged: it has fewer files than its list says");
        }
        Entry.assignRowIds(entries, manifest.firstRowId());
        return entries;
    }

    AvroFile open(Listed manifest) {
        return AvroFile.parse(
                manifest.location(),
                bytes(manifest.location()),
                schema -> manifest.firstRowId() == null ? schema : Entry.withRowIds(schema));
    }

    private Contents readManifest(Listed manifest) {
        List<Tracked> live = new ArrayList<>();
        List<String> removed = new ArrayList<>();
        List<String> doubtful = new ArrayList<>();
        AvroFile file = open(manifest);
        boolean traces = manifest.traces() || new Headers(wanted).showSomeone(file.header());
        for (Entry entry : entries(manifest, file)) {
            if (entry.isLive()) {
                live.add(share(Tracked.of(entry, manifest, wanted), Tracked.class));
                traces |= entry.hasBound((id, bound) -> wanted.isInBound(id, bound, Wanted.Bounds.EXACT));
            } else {
                removed.add(entry.key());
                if (showsSomeone(entry, wanted, Wanted.Bounds.POSSIBLE)) {
                    doubtful.add(entry.key());
                }
            }
        }
        return new Contents(live, removed, doubtful, traces);
    }

    private <T> T share(T value, Class<T> type) {
        return type.cast(shared.computeIfAbsent(value, first -> first));
    }

    /** The manifests and files of one state of the table. */
    final class View {
        private final TableMetadata metadata;
        private final Set<Listed> listed;
        private final Map<String, Tracked> files = new LinkedHashMap<>();

        private View(TableMetadata metadata, Set<Listed> listed) {
            this.metadata = metadata;
            this.listed = listed;
            // The current snapshot comes first, so that its row ids win where an upgrade gave branches their own.
            live(listed.stream()).forEach(file -> files.putIfAbsent(file.key(), file));
        }

        TableMetadata metadata() {
            return metadata;
        }

        Set<Listed> manifests() {
            return listed;
        }

        Collection<Tracked> files() {
            return files.values();
        }

        boolean has(String key) {
            return files.containsKey(key);
        }

        Set<String> currentFiles() {
            Snapshot current = metadata.currentSnapshot();
            List<Listed> named = current == null ? List.of() : lists.getOrDefault(listOf(current), List.of());
            return live(named.stream().filter(listed::contains))
                    .map(Tracked::key)
                    .collect(Collectors.toSet());
        }

        /** A removed file that an older snapshot still reads is judged by its content, not by its entry. */
        boolean hasTraces(Listed manifest) {
            Contents contents = contents(manifest);
            return contents.traces() || !contents.doubtful().stream().allMatch(this::has);
        }

        private Stream<Tracked> live(Stream<Listed> chosen) {
            return chosen.flatMap(manifest -> contents(manifest).live().stream());
        }
    }
}
