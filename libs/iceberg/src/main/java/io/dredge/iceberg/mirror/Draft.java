package io.dredge.iceberg.mirror;

import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** A table that is committed to in memory, and whose manifests go to one folder. */
final class Draft implements TableOperations {
    private final FileIO io;
    private final String folder;
    private TableMetadata metadata;

    Draft(FileIO io, String folder, TableMetadata metadata) {
        this.io = io;
        this.folder = folder;
        this.metadata = metadata;
    }

    @Override
    public TableMetadata current() {
        return metadata;
    }

    @Override
    public TableMetadata refresh() {
        return metadata;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
        metadata = next;
    }

    @Override
    public FileIO io() {
        return io;
    }

    @Override
    public String metadataFileLocation(String name) {
        return folder + "/" + name;
    }

    @Override
    public LocationProvider locationProvider() {
        return LocationProviders.locationsFor(metadata.location(), metadata.properties());
    }
}
