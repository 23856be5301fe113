package io.dredge.iceberg.history;

import io.dredge.iceberg.catalog.IcebergCommits;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** A table that may change from one state only. Iceberg would repeat a transaction's rollback over a newer commit. */
record PinnedTableOperations(TableOperations backend, TableMetadata base) implements TableOperations {
    @Override
    public TableMetadata current() {
        return base;
    }

    @Override
    public TableMetadata refresh() {
        return base;
    }

    @Override
    public void commit(TableMetadata from, TableMetadata next) {
        IcebergCommits.run(() -> backend.commit(base, next));
    }

    @Override
    public FileIO io() {
        return backend.io();
    }

    @Override
    public String metadataFileLocation(String fileName) {
        return backend.metadataFileLocation(fileName);
    }

    @Override
    public LocationProvider locationProvider() {
        return backend.locationProvider();
    }
}
