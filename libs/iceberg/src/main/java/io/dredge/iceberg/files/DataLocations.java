package io.dredge.iceberg.files;

import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/** Places new files where the table's own writers would. */
public final class DataLocations {
    private DataLocations() {}

    public static String of(TableOperations backend, TableMetadata table, PartitionId partition, String name) {
        PartitionSpec spec = table.spec(partition.spec());
        return spec.isPartitioned()
                ? backend.locationProvider().newDataLocation(spec, partition.tuple(spec), name)
                : backend.locationProvider().newDataLocation(name);
    }
}
