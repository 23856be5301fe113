package io.dredge.service.cleanup;

import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.cleanup.TableLayout;
import io.dredge.core.cleanup.TrashLocations;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredFile;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Lists a table's trash. */
@Component
public record TrashContents(Storage storage) {

    /** Gives each entry with its size. */
    public void forEach(TableLayout layout, ObjLongConsumer<TrashLocations.Entry> action) {
        for (TableFolder folder : layout.folders()) {
            try (Stream<StoredFile> files = storage.list(TrashLocations.of(folder))) {
                files.forEach(file -> TrashLocations.entry(List.of(folder), file.location())
                        .ifPresent(entry -> action.accept(entry, file.size())));
            }
        }
    }
}
