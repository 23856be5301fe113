package io.dredge.worker.erasure;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.MirrorLocations;
import io.dredge.core.cleanup.ReachableFiles;
import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.cleanup.TableLayout;
import io.dredge.core.cleanup.TrashLocations;
import io.dredge.core.erasure.UnreferencedFile;
import io.dredge.core.table.Table;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredFile;
import io.dredge.storage.StoredVersion;
import io.dredge.worker.cleanup.OverlappingTables;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Lists whatever storage holds in a table's folders beside the files that the table reaches. */
@Component
record UnreferencedFileLister(Storage storage, OverlappingTables overlapping) {
    private static final Pattern CHECKSUM = Pattern.compile("(?s)(file:.*/)\\.([^/]+)\\.crc");
    private static final Pattern PARTIAL = Pattern.compile("[\\p{XDigit}-]{36}\\.partial");

    /** @param shared another table lives among the table's files, so none of the others is known to be a leftover */
    record Listing(List<UnreferencedFile> unreferencedFiles, List<UnreferencedFile> uploads, boolean shared) {}

    Listing list(TableLayout layout, ReachableFiles reachable) {
        List<UnreferencedFile> unreferencedFiles = new ArrayList<>();
        List<UnreferencedFile> uploads = new ArrayList<>();
        for (TableFolder folder : layout.folders()) {
            try (Stream<StoredFile> files = storage.list(folder.path())) {
                files.forEach(file -> {
                    String location = Locations.canonical(file.location());
                    if (folder.holds(location) && !location.endsWith("/") && !reachable.contains(location)) {
                        unreferencedFiles.add(
                                unreferenced(layout, folder, location, null, file.size(), file.modified()));
                    }
                });
            }
            try (Stream<StoredVersion> versions = storage.listOldVersions(folder.path())) {
                versions.filter(old -> folder.holds(old.location()))
                        .map(old -> unreferenced(
                                layout,
                                folder,
                                old.location(),
                                old.id(),
                                old.deleteMarker() ? 0 : old.size(),
                                old.modified()))
                        .forEach(unreferencedFiles::add);
            }
            storage.listUnfinishedUploads(folder.path()).stream()
                    .filter(upload -> folder.exclusive() && folder.holds(upload.location()))
                    .map(upload -> unreferenced(layout, folder, upload.location(), null, 0, upload.started()))
                    .forEach(uploads::add);
        }
        boolean shared = unreferencedFiles.stream()
                .anyMatch(unreferenced -> unreferenced.version() == null
                        && unreferenced.origin().equals(unreferenced.location())
                        && layout.marksAnotherTable(unreferenced.location()));
        return new Listing(unreferencedFiles, uploads, shared);
    }

    /** The files of the other managed tables that write in the same places. They answer for their own people. */
    ReachableFiles ofOtherTables(Table table) {
        ReachableFiles theirs = new ReachableFiles();
        overlapping.walkSharing(table.ref(), table.cleanup().layout().folders(), theirs);
        return theirs;
    }

    /** The file whose hidden checksum this is, if it is one. */
    static Optional<String> checksummed(String location) {
        return Optional.of(CHECKSUM.matcher(location))
                .filter(Matcher::matches)
                .map(path -> path.group(1) + path.group(2));
    }

    /** Whether this is what Dredge calls its own writes to a local disk until they are whole. */
    static boolean isPartial(String name) {
        return PARTIAL.matcher(name).matches();
    }

    private static boolean isOwn(TableLayout layout, String location) {
        return layout.isOwn(checksummed(location).orElse(location))
                || isPartial(Locations.name(location))
                || location.endsWith("/")
                || MirrorLocations.versionOf(layout.folders(), location).isPresent();
    }

    private static UnreferencedFile unreferenced(
            TableLayout layout,
            TableFolder folder,
            String location,
            @Nullable String version,
            long size,
            Instant modified) {
        Optional<String> trashed =
                TrashLocations.entry(List.of(folder), location).map(TrashLocations.Entry::original);
        UnreferencedFile.Kind kind = UnreferencedFile.Kind.UNREFERENCED;
        if (!isOwn(layout, trashed.orElse(location))) {
            kind = UnreferencedFile.Kind.FOREIGN;
        } else if (trashed.isPresent() || version != null) {
            kind = UnreferencedFile.Kind.DISCARDED;
        } else if (layout.isHidden(folder.relative(location))) {
            kind = UnreferencedFile.Kind.HIDDEN;
        }
        return new UnreferencedFile(location, trashed.orElse(location), version, size, modified, kind);
    }
}
