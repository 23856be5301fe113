package io.dredge.iceberg.erasure;

import io.dredge.iceberg.catalog.TableHome;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Takes commits in memory, so that several can be published as one. */
final class Draft implements TableOperations {
    private final TableHome home;
    private TableMetadata metadata;

    Draft(TableHome home, TableMetadata metadata) {
        this.home = home;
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
        return home.io();
    }

    @Override
    public String metadataFileLocation(String name) {
        return home.metadataFileLocation(name);
    }

    @Override
    public LocationProvider locationProvider() {
        return home.locationProvider();
    }
}
