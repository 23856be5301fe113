package io.dredge.coordinator.delta;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.table.Format;
import io.dredge.delta.actions.FileAction;
import io.dredge.delta.actions.LogPaths;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.LogReader;
import io.dredge.storage.Storage;
import io.dredge.store.cleanup.ImportRecords;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.springframework.stereotype.Component;

/** Records where shallow clones read files, so that the cleanup of the table that lives there spares them. */
@Component
public record ShallowCloneRecorder(ImportRecords imports, Storage storage) {
    /** Looks through a table that is being connected, in the caller's transaction. */
    public void discover(UUID table, Format format, String location) {
        if (format == Format.DELTA) {
            DeltaLog log = DeltaLog.open(new LogReader(storage), location);
            Set<String> folders = new HashSet<>();
            Consumer<FileAction> note = file -> folderOf(log.root(), file).ifPresent(folders::add);
            log.head().replay(note, note);
            imports.addBorrowed(table, folders);
        }
    }

    /** The folder of a file outside the table, above its partitions, whose names can hold a person's values. */
    static Optional<String> folderOf(String root, FileAction file) {
        String location = LogPaths.isAbsolute(file.path()) ? LogPaths.resolve(root, file.path()) : null;
        if (location == null || location.startsWith(root + "/")) {
            return Optional.empty();
        }
        String folder = Locations.parent(location);
        for (int left = file.partition().size();
                left > 0 && Locations.name(folder).contains("=");
                left--) {
            folder = Locations.parent(folder);
        }
        return Optional.of(folder);
    }
}
