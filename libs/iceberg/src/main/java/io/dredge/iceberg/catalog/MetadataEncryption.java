package io.dredge.iceberg.catalog;

import io.dredge.core.cleanup.Locations;
import io.dredge.storage.EncryptingStorage;
import io.dredge.storage.Storage;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * Gives new metadata the server-side encryption of the table's newest manifest list. That shows what the writers use,
 * which the metadata file does not where a catalog writes it.
 */
public final class MetadataEncryption {
    private MetadataEncryption() {}

    /** The table is asked for only when a file is written. */
    public static Storage following(Storage storage, Supplier<TableMetadata> table) {
        return EncryptingStorage.beside(storage, location -> neighbours(table.get()));
    }

    /** A list that a writer names outside the table's metadata folder is not followed. */
    public static Optional<String> newestList(TableMetadata table) {
        String folder = Locations.canonical(TableBackend.metadataFolder(table.location(), table.properties()));
        return table.snapshots().stream()
                .max(Comparator.comparingLong(Snapshot::sequenceNumber).thenComparingLong(Snapshot::timestampMillis))
                .map(Snapshot::manifestListLocation)
                .filter(list -> Locations.canonical(list).startsWith(folder));
    }

    private static List<String> neighbours(TableMetadata table) {
        return Stream.concat(newestList(table).stream(), Stream.ofNullable(table.metadataFileLocation()))
                .toList();
    }
}
