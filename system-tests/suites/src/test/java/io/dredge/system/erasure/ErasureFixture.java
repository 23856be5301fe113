package io.dredge.system.erasure;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.harness.Api;
import io.dredge.harness.ByteScanner;
import io.dredge.harness.Checkout;
import io.dredge.harness.ErasureClient;
import io.dredge.harness.IcebergRows;
import io.dredge.harness.Installation;
import io.dredge.harness.Shared;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import tools.jackson.databind.JsonNode;

/** One test's namespace, identity type and person, whose address comes first in any file's bounds. */
final class ErasureFixture {
    static final Schema SCHEMA = new Schema(
            required(1, "id", Types.LongType.get()),
            optional(2, "email", Types.StringType.get()),
            optional(3, "name", Types.StringType.get()));

    final Installation dredge;
    final Api api;
    final ErasureClient erasures;
    final String namespace;
    final String type;
    final String mark = "a0" + UUID.randomUUID().toString().substring(24);
    final String person = mark + "@example.com";

    private final boolean shared;

    ErasureFixture() {
        this(Shared.dredge(), true);
    }

    ErasureFixture(Installation dredge) {
        this(dredge, false);
    }

    private ErasureFixture(Installation dredge, boolean shared) {
        this.shared = shared;
        this.dredge = dredge;
        api = dredge.api();
        erasures = new ErasureClient(api);
        namespace = dredge.newNamespace();
        type = namespace + "_email";
    }

    String id(String table) {
        return "lake." + namespace + "." + table;
    }

    /** A table that has declared its {@code email} column. It lies on a local disk, where files can be made old. */
    Table table(String name) {
        return table(name, SCHEMA, PartitionSpec.unpartitioned(), Map.of());
    }

    Table table(String name, Schema schema, PartitionSpec spec, Map<String, String> properties) {
        Table table = undeclared(name, schema, spec, properties);
        erasures.declare(id(name), type, "email");
        return table;
    }

    Table undeclared(String name, Schema schema, PartitionSpec spec, Map<String, String> properties) {
        return dredge.catalog()
                .createTable(
                        TableIdentifier.of(namespace, name),
                        schema,
                        spec,
                        "file:" + Checkout.scratch(name),
                        properties);
    }

    /** Commits one file, with a row for each address and ids that count from {@code firstId}. */
    static DataFile append(Table table, long firstId, String... emails) {
        return IcebergRows.append(table, rows(table, firstId, emails));
    }

    static List<Record> rows(Table table, long firstId, String... emails) {
        List<Record> rows = new ArrayList<>();
        for (String email : emails) {
            long id = firstId + rows.size();
            rows.add(IcebergRows.of(table, id, email, "name " + id));
        }
        return rows;
    }

    static List<Long> ids(Table table) {
        return IcebergRows.read(table).stream()
                .map(row -> row.get(0, Long.class))
                .sorted()
                .toList();
    }

    /** The ids that each snapshot reads. */
    static Map<Long, List<Long>> history(Table table) {
        table.refresh();
        Map<Long, List<Long>> history = new TreeMap<>();
        for (Snapshot snapshot : table.snapshots()) {
            List<Long> ids = new ArrayList<>();
            try (CloseableIterable<Record> rows = IcebergGenerics.read(table)
                    .useSnapshot(snapshot.snapshotId())
                    .build()) {
                rows.forEach(row -> ids.add(row.get(0, Long.class)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            history.put(snapshot.snapshotId(), ids.stream().sorted().toList());
        }
        return history;
    }

    static Map<Long, List<Long>> without(Map<Long, List<Long>> history, Long... ids) {
        Map<Long, List<Long>> rest = new TreeMap<>(history);
        rest.replaceAll((snapshot, all) ->
                all.stream().filter(id -> !List.of(ids).contains(id)).toList());
        return rest;
    }

    JsonNode erase() {
        if (shared) {
            Shared.endWriterSessions();
        }
        return erasures.erase(type, person);
    }

    List<String> traces(Table table) {
        return new ByteScanner(mark).at(dredge, table.location());
    }

    /** Erases the person, who must be in these tables' bytes before and in none after. */
    JsonNode eraseFrom(Table... tables) {
        Stream.of(tables).forEach(table -> assertThat(traces(table)).isNotEmpty());
        JsonNode request = erase();
        Stream.of(tables).forEach(table -> assertThat(traces(table)).isEmpty());
        return request;
    }
}
