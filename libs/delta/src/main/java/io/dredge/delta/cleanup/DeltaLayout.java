package io.dredge.delta.cleanup;

import io.dredge.core.cleanup.FileKind;
import io.dredge.core.cleanup.Folder;
import io.dredge.core.cleanup.Layout;
import io.dredge.core.cleanup.Locations;
import io.dredge.delta.files.DataPaths;
import io.dredge.delta.log.Listing;
import io.dredge.delta.log.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** @param partitionPrefixes how the folders of the table's partitions begin */
record DeltaLayout(Folder folder, Set<String> partitionPrefixes) implements Layout {
    static DeltaLayout of(Snapshot table) {
        return new DeltaLayout(
                Folder.of(table.root()),
                table.schema().partitionColumns().stream()
                        .flatMap(column -> Stream.of(column.name(), column.physicalName()))
                        .map(name -> DataPaths.escape(name) + "=")
                        .collect(Collectors.toSet()));
    }

    @Override
    public List<Folder> folders() {
        return List.of(folder);
    }

    @Override
    public boolean isHidden(String relativePath) {
        return Stream.of(relativePath.replaceFirst("^_change_data/", "").split("/", -1))
                .anyMatch(name -> (name.startsWith("_") || name.startsWith("."))
                        && partitionPrefixes.stream().noneMatch(name::startsWith));
    }

    @Override
    public boolean marksAnotherTable(String location) {
        Optional<String> table = Listing.tableOfCommit(location).filter(other -> !other.equals(folder.path()));
        if (location.endsWith("/.hoodie/hoodie.properties")
                || location.endsWith(".metadata.json")
                || location.endsWith(".metadata.json.gz")) {
            table = Optional.of(Locations.parent(Locations.parent(location)));
        }
        return table.filter(other -> !folder.holds(other) || !isHidden(folder.relative(other)))
                .isPresent();
    }

    @Override
    public FileKind kindOfUnnamed(String location) {
        return FileKind.OTHER;
    }
}
