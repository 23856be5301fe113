package io.dredge.worker.cleanup;

import io.dredge.core.cleanup.FileKind;
import io.dredge.core.cleanup.FingerprintSet;
import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.TableFile;
import io.dredge.core.cleanup.TableFolder;
import io.dredge.store.cleanup.DeletionLists;
import io.dredge.store.cleanup.DeletionLists.Heading;
import io.dredge.store.cleanup.PendingDeletion;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** A deletion list that is being written. It counts only once it is complete, and takes only the table's own files. */
final class DeletionListWriter implements AutoCloseable {
    private final DeletionLists lists;
    private final Heading heading;
    private final List<TableFolder> folders;
    private final Map<FileKind, List<PendingDeletion>> unstored = new EnumMap<>(FileKind.class);
    private boolean complete;

    DeletionListWriter(DeletionLists lists, Heading heading, List<TableFolder> folders) {
        this.lists = lists;
        this.heading = heading;
        this.folders = folders;
    }

    boolean add(TableFile file) {
        return add(file.kind(), new PendingDeletion(Locations.canonical(file.location()), file.bytes()));
    }

    /** Returns false for a file outside the table's folders, which may be another's. */
    boolean add(FileKind kind, PendingDeletion file) {
        if (TableFolder.holding(folders, file.location()).isEmpty()) {
            return false;
        }
        List<PendingDeletion> batch = unstored.computeIfAbsent(kind, first -> new ArrayList<>());
        batch.add(file);
        if (batch.size() == heading.batchSize()) {
            lists.add(heading, kind, batch);
            unstored.remove(kind);
        }
        return true;
    }

    /** The files that still wait on the complete lists which the same owner has made for the same reason. */
    FingerprintSet listedEarlier() {
        FingerprintSet locations = new FingerprintSet();
        lists.open(heading.table()).stream()
                .filter(batch -> batch.due() != null
                        && batch.heading().owner().equals(heading.owner())
                        && batch.heading().reason() == heading.reason())
                .forEach(batch -> lists.files(batch).forEach(file -> locations.add(file.location())));
        return locations;
    }

    void complete() {
        complete(Instant.EPOCH);
    }

    void complete(Instant due) {
        unstored.forEach((kind, batch) -> lists.add(heading, kind, batch));
        lists.complete(heading.list(), due);
        complete = true;
    }

    @Override
    public void close() {
        if (!complete) {
            lists.withdraw(heading.list());
        }
    }
}
