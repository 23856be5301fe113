package io.dredge.benchmarks.fleet;

import io.dredge.harness.IcebergRows;
import io.dredge.harness.Installation;
import io.dredge.iceberg.storage.StorageFileIO;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.types.Types;

/** Many small tables, a hundred to a namespace. One in ten has twenty files and is worth compacting. */
final class Fleet {
    private static final Schema SCHEMA = new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));
    private static final int PER_NAMESPACE = 100;
    private static final int FILES_PER_COMMIT = 10_000;

    private final Installation dredge;
    private final Catalog catalog;
    private final int size;

    Fleet(Installation dredge, int size) {
        this.dredge = dredge;
        this.size = size;
        catalog = plainClient(dredge);
    }

    /** Hadoop's local file system starts a process for each file, which would make up most of the time to fill. */
    static Catalog plainClient(Installation dredge) {
        RESTSessionCatalog client = new RESTSessionCatalog(
                config -> HTTPClient.builder(config).uri(config.get("uri")).build(),
                (session, config) -> new StorageFileIO(dredge.storage()));
        Map<String, String> properties = dredge.catalogProperties();
        properties.put("rest-metrics-reporting-enabled", "false");
        client.initialize("lake", properties);
        return client.asCatalog(SessionCatalog.SessionContext.createEmpty());
    }

    static String id(int number) {
        return "lake." + name(number);
    }

    /** Creates the tables that are missing. */
    void fill() {
        IntStream.range(0, (size + PER_NAMESPACE - 1) / PER_NAMESPACE)
                .parallel()
                .forEach(group -> {
                    Namespace namespace = name(group * PER_NAMESPACE).namespace();
                    if (!dredge.catalog().namespaceExists(namespace)) {
                        dredge.catalog().createNamespace(namespace);
                    }
                    Set<TableIdentifier> existing = Set.copyOf(dredge.catalog().listTables(namespace));
                    IntStream.range(group * PER_NAMESPACE, Math.min(size, (group + 1) * PER_NAMESPACE))
                            .filter(number -> !existing.contains(name(number)))
                            .forEach(this::create);
                });
    }

    /** Commits one more file to a table. */
    void append(int number) {
        Table table = catalog.loadTable(name(number));
        IcebergRows.append(table, List.of(IcebergRows.of(table, 1L)));
    }

    /** A table outside the numbered ones, whose files exist in its metadata alone. */
    Table createLarge(String namespace, int files) {
        dredge.catalog().createNamespace(Namespace.of(namespace));
        Table table = catalog.createTable(
                TableIdentifier.of(namespace, "large"),
                SCHEMA,
                PartitionSpec.builderFor(SCHEMA).identity("id").build());
        for (int listed = 0; listed < files; listed += FILES_PER_COMMIT) {
            list(table, FILES_PER_COMMIT);
        }
        return table;
    }

    void drop(String namespace) {
        dredge.catalog().dropTable(TableIdentifier.of(namespace, "large"), false);
    }

    static void list(Table table, int files) {
        AppendFiles append = table.newFastAppend();
        for (int file = 0; file < files; file++) {
            append.appendFile(DataFiles.builder(table.spec())
                    .withPath(table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet"))
                    .withPartitionPath("id=" + file % 1_000)
                    .withFileSizeInBytes(1 << 20)
                    .withRecordCount(1_000)
                    .build());
        }
        append.commit();
    }

    private void create(int number) {
        Transaction creation = catalog.buildTable(name(number), SCHEMA).createTransaction();
        Table table = creation.table();
        DataFile first = IcebergRows.write(table, List.of(IcebergRows.of(table, (long) number)));
        AppendFiles append = creation.newFastAppend().appendFile(first);
        for (int copy = 1; copy < (number % 10 == 0 ? 20 : 1); copy++) {
            String location = table.locationProvider().newDataLocation(copy + ".parquet");
            dredge.storage().write(location, dredge.storage().readAll(first.location()));
            append.appendFile(DataFiles.builder(table.spec())
                    .copy(first)
                    .withPath(location)
                    .build());
        }
        append.commit();
        creation.commitTransaction();
    }

    private static TableIdentifier name(int number) {
        return TableIdentifier.of("team" + number / PER_NAMESPACE, "table" + number);
    }
}
