package io.dredge.benchmarks.commits;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.dredge.benchmarks.Timings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;

/** One catalog server, with stock clients. Their appends name files that are not written, so that only commits are timed. */
final class Contender {
    private static final Namespace NAMESPACE = Namespace.of("bench");
    private static final Schema SCHEMA = new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));

    private final Supplier<RESTCatalog> newClient;
    private final RESTCatalog catalog;
    private final List<RESTCatalog> clients = new ArrayList<>();

    record Rush(int landed, int failed, double seconds) {
        double rate() {
            return landed / seconds;
        }
    }

    Contender(Supplier<RESTCatalog> newClient) {
        this.newClient = newClient;
        catalog = newClient.get();
        catalog.createNamespace(NAMESPACE);
    }

    /** Writers that each have a client of their own start at one moment on a new table. */
    Rush rush(int writers, int appendsEach, Map<String, String> properties) {
        TableIdentifier name = create(properties);
        while (clients.size() < writers) {
            clients.add(newClient.get());
        }
        List<Table> tables = clients.stream()
                .limit(writers)
                .map(client -> client.loadTable(name))
                .toList();
        Set<String> landed = ConcurrentHashMap.newKeySet();
        double seconds = Timings.secondsOf(() -> CompletableFuture.allOf(tables.stream()
                        .map(table -> CompletableFuture.runAsync(
                                () -> appendAll(table, appendsEach, landed), task -> new Thread(task).start()))
                        .toArray(CompletableFuture[]::new))
                .join());
        List<String> live = livePaths(catalog.loadTable(name));
        if (live.size() != landed.size() || !landed.equals(Set.copyOf(live))) {
            throw new IllegalStateException("The table's files are not those of the acknowledged commits");
        }
        return new Rush(landed.size(), writers * appendsEach - landed.size(), seconds);
    }

    /** A table with that many snapshots, which share the first one's files. */
    Table withHistory(int snapshots) {
        BaseTable table = (BaseTable) catalog.loadTable(create(Map.of()));
        append(table);
        Snapshot first = table.currentSnapshot();
        ObjectNode json = (ObjectNode) JsonUtil.parse(SnapshotParser.toJson(first), node -> node);
        for (int done = 1; done < snapshots; ) {
            TableMetadata base = table.operations().current();
            TableMetadata next = base;
            for (int end = Math.min(snapshots, done + 1_000); done < end; done++) {
                json.put("parent-snapshot-id", next.currentSnapshot().snapshotId())
                        .put("snapshot-id", table.operations().newSnapshotId())
                        .put("sequence-number", next.nextSequenceNumber());
                next = TableMetadata.buildFrom(next)
                        .setBranchSnapshot(SnapshotParser.fromJson(json.toString()), "main")
                        .build();
            }
            table.operations().commit(base, next);
        }
        return table;
    }

    static String append(Table table) {
        String path = table.location() + "/data/" + UUID.randomUUID() + ".parquet";
        table.newAppend()
                .appendFile(DataFiles.builder(table.spec())
                        .withPath(path)
                        .withFileSizeInBytes(1_000)
                        .withRecordCount(10)
                        .build())
                .commit();
        return path;
    }

    static List<String> livePaths(Table table) {
        List<String> paths = new ArrayList<>();
        try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
            tasks.forEach(task -> paths.add(task.file().location()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return paths;
    }

    private static void appendAll(Table table, int appends, Set<String> landed) {
        for (int count = 0; count < appends; count++) {
            try {
                landed.add(append(table));
            } catch (CommitFailedException ignored) {
                // It is counted by its absence.
            }
        }
    }

    private TableIdentifier create(Map<String, String> properties) {
        TableIdentifier name =
                TableIdentifier.of(NAMESPACE, "t" + UUID.randomUUID().toString().substring(24));
        catalog.createTable(name, SCHEMA, PartitionSpec.unpartitioned(), properties);
        return name;
    }
}
