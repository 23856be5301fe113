package io.dredge.worker.erasure;

import io.dredge.core.cleanup.Folder;
import io.dredge.core.cleanup.Layout;
import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.Reachable;
import io.dredge.core.cleanup.Trash;
import io.dredge.core.erasure.Stray;
import io.dredge.core.table.Table;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredFile;
import io.dredge.storage.StoredVersion;
import io.dredge.storage.UnfinishedUpload;
import io.dredge.worker.cleanup.Neighbours;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Lists whatever storage holds in a table's folders beside the files that the table reaches. */
@Component
record StrayListing(Storage storage, Neighbours neighbours) {

    /** @param shared another table lives among the table's files, so none of the others is known to be a leftover */
    record Listing(List<Stray> strays, List<UnfinishedUpload> uploads, boolean shared) {}

    Listing list(Layout layout, Reachable reachable) {
        List<Stray> strays = new ArrayList<>();
        List<UnfinishedUpload> uploads = new ArrayList<>();
        for (Folder folder : layout.folders()) {
            try (Stream<StoredFile> files = storage.list(folder.path())) {
                files.forEach(file -> {
                    String location = Locations.canonical(file.location());
                    if (folder.holds(location) && !location.endsWith("/") && !reachable.contains(location)) {
                        strays.add(stray(layout, folder, location, null, file.size(), file.modified()));
                    }
                });
            }
            try (Stream<StoredVersion> versions = storage.listOldVersions(folder.path())) {
                versions.filter(old -> folder.holds(old.location()))
                        .map(old -> stray(
                                layout,
                                folder,
                                old.location(),
                                old.id(),
                                old.deleteMarker() ? 0 : old.size(),
                                old.modified()))
                        .forEach(strays::add);
            }
            storage.listUnfinishedUploads(folder.path()).stream()
                    .filter(upload -> folder.exclusive() && folder.holds(upload.location()))
                    .forEach(uploads::add);
        }
        boolean shared = strays.stream()
                .anyMatch(stray -> stray.kind() != Stray.Kind.DISCARDED && layout.marksAnotherTable(stray.location()));
        return new Listing(strays, uploads, shared);
    }

    /** The files of the other managed tables that write in the same places. They answer for their own people. */
    Reachable ofOtherTables(Table table) {
        Reachable theirs = new Reachable();
        neighbours.walkSharing(table.ref(), table.cleanup().layout().folders(), theirs);
        return theirs;
    }

    private static Stray stray(
            Layout layout, Folder folder, String location, @Nullable String version, long size, Instant modified) {
        Optional<String> trashed = Trash.entry(List.of(folder), location).map(Trash.Entry::original);
        Stray.Kind kind = version == null ? Stray.Kind.UNREFERENCED : Stray.Kind.DISCARDED;
        if (trashed.isPresent()) {
            kind = Stray.Kind.DISCARDED;
        } else if (layout.isHidden(folder.relative(location))) {
            kind = Stray.Kind.HIDDEN;
        }
        return new Stray(location, trashed.orElse(location), version, size, modified, kind);
    }
}
