package io.dredge.iceberg.catalog;

import java.util.function.UnaryOperator;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Takes commits in memory, so that several can be published as one. */
public class DraftTableOperations implements TableOperations {
    private final FileIO io;
    private final UnaryOperator<String> metadataFiles;
    private TableMetadata metadata;

    public DraftTableOperations(FileIO io, UnaryOperator<String> metadataFiles, TableMetadata metadata) {
        this.io = io;
        this.metadataFiles = metadataFiles;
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
        return metadataFiles.apply(name);
    }

    @Override
    public LocationProvider locationProvider() {
        return LocationProviders.locationsFor(metadata.location(), metadata.properties());
    }
}
