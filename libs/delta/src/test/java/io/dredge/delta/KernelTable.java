package io.dredge.delta;

import static io.dredge.tables.contract.Person.people;

import io.delta.kernel.DataWriteContext;
import io.delta.kernel.Operation;
import io.delta.kernel.Scan;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Transaction;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.defaults.internal.data.DefaultColumnarBatch;
import io.delta.kernel.defaults.internal.data.vector.DefaultGenericVector;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampType;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.kernel.utils.CloseableIterator;
import io.dredge.core.table.Format;
import io.dredge.core.table.Table;
import io.dredge.core.table.TableRef;
import io.dredge.core.table.Writers;
import io.dredge.storage.Storage;
import io.dredge.tables.contract.LibraryTable;
import io.dredge.tables.contract.Person;
import io.dredge.tables.contract.QuickLocalFileSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** A table that Delta Kernel's default engine writes and reads. */
final class KernelTable implements LibraryTable {
    private static final StructType SCHEMA = new StructType()
            .add("id", LongType.LONG)
            .add("email", StringType.STRING)
            .add("customer", StringType.STRING)
            .add("seen", TimestampType.TIMESTAMP)
            .add("region", StringType.STRING);
    private static final Engine ENGINE = DefaultEngine.create(configuration());

    private final TableRef ref;
    private final io.delta.kernel.Table kernel;

    KernelTable(Path folder, Map<String, String> properties) {
        ref = new TableRef(
                UUID.randomUUID(), "lake.db.t", Format.DELTA, "file://" + folder, Writers.COORDINATED, true, false);
        kernel = io.delta.kernel.Table.forPath(ENGINE, folder.toString());
        kernel.createTransactionBuilder(ENGINE, "test", Operation.CREATE_TABLE)
                .withSchema(ENGINE, SCHEMA)
                .withPartitionColumns(ENGINE, List.of("region"))
                .withTableProperties(ENGINE, properties)
                .build(ENGINE)
                .commit(ENGINE, CloseableIterable.emptyIterable());
    }

    @Override
    public String append(List<Person> people) {
        return commit(people, List.of());
    }

    @Override
    public String delete(Person person) {
        Scan scan = latest().getScanBuilder().build();
        for (Row file : files(scan)) {
            List<Person> rows = read(scan, file);
            if (rows.remove(person)) {
                AddFile add = new AddFile(file.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL));
                return commit(
                        rows,
                        List.of(SingleAction.createRemoveFileSingleAction(
                                add.toRemoveFileRow(true, Optional.empty()))));
            }
        }
        throw new IllegalArgumentException("The table has no row " + person);
    }

    @Override
    public String version() {
        return Long.toString(latest().getVersion());
    }

    @Override
    public List<Person> rowsAt(String version) {
        return rowsOf(kernel.getSnapshotAsOfVersion(ENGINE, Long.parseLong(version)));
    }

    @Override
    public List<Person> rows() {
        return rowsOf(latest());
    }

    @Override
    public List<String> columns() {
        return latest().getSchema().fieldNames();
    }

    @Override
    public List<Path> dataFiles() {
        return files(latest().getScanBuilder().build()).stream()
                .map(file -> Path.of(
                        URI.create(InternalScanFileUtils.getAddFileStatus(file).getPath())))
                .toList();
    }

    @Override
    public boolean isCommitFile(String location) {
        return location.matches(".*/_delta_log/\\d{20}\\.json");
    }

    @Override
    public Table load(Storage storage) {
        return new DeltaTables(storage, new LocalCoordinator(storage, ref.location())).load(ref);
    }

    private Snapshot latest() {
        return kernel.getLatestSnapshot(ENGINE);
    }

    private String commit(List<Person> people, List<Row> otherActions) {
        Transaction transaction =
                kernel.createTransactionBuilder(ENGINE, "test", Operation.WRITE).build(ENGINE);
        Row state = transaction.getTransactionState(ENGINE);
        List<Row> actions = new ArrayList<>(otherActions);
        for (List<Person> region : Person.byRegion(people)) {
            Map<String, Literal> partition =
                    Map.of("region", Literal.ofString(region.get(0).region()));
            DataWriteContext target = Transaction.getWriteContext(ENGINE, state, partition);
            CloseableIterator<FilteredColumnarBatch> data = Transaction.transformLogicalData(
                    ENGINE, state, Utils.singletonCloseableIterator(batch(region)), partition);
            try {
                actions.addAll(Transaction.generateAppendActions(
                                ENGINE,
                                state,
                                ENGINE.getParquetHandler()
                                        .writeParquetFiles(
                                                target.getTargetDirectory(), data, target.getStatisticsColumns()),
                                target)
                        .toInMemoryList());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return Long.toString(transaction
                .commit(ENGINE, CloseableIterable.inMemoryIterable(Utils.toCloseableIterator(actions.iterator())))
                .getVersion());
    }

    private static FilteredColumnarBatch batch(List<Person> people) {
        List<Function<Person, Object>> columns =
                List.of(Person::id, Person::email, Person::customer, Person::seenMicros, Person::region);
        ColumnVector[] vectors = IntStream.range(0, columns.size())
                .mapToObj(i -> DefaultGenericVector.fromArray(
                        SCHEMA.at(i).getDataType(),
                        people.stream().map(columns.get(i)).toArray()))
                .toArray(ColumnVector[]::new);
        return new FilteredColumnarBatch(new DefaultColumnarBatch(people.size(), SCHEMA, vectors), Optional.empty());
    }

    private static List<Person> rowsOf(Snapshot snapshot) {
        Scan scan = snapshot.getScanBuilder().build();
        return Person.sorted(
                files(scan).stream().flatMap(file -> read(scan, file).stream()).toList());
    }

    private static List<Row> files(Scan scan) {
        return rowsIn(scan.getScanFiles(ENGINE));
    }

    private static List<Person> read(Scan scan, Row file) {
        Row state = scan.getScanState(ENGINE);
        try {
            var stored = ENGINE.getParquetHandler()
                    .readParquetFiles(
                            Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)),
                            ScanStateRow.getPhysicalDataReadSchema(state),
                            Optional.empty())
                    .map(FileReadResult::getData);
            return rowsIn(Scan.transformPhysicalData(ENGINE, state, file, stored)).stream()
                    .map(row -> new Person(
                            row.getLong(0),
                            text(row, 1),
                            text(row, 2),
                            Instant.EPOCH.plus(row.getLong(3), ChronoUnit.MICROS),
                            row.getString(4)))
                    .collect(Collectors.toCollection(ArrayList::new));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Row> rowsIn(CloseableIterator<FilteredColumnarBatch> batches) {
        return batches.toInMemoryList().stream()
                .flatMap(batch -> batch.getRows().toInMemoryList().stream())
                .toList();
    }

    private static @Nullable String text(Row row, int column) {
        return row.isNullAt(column) ? null : row.getString(column);
    }

    private static Configuration configuration() {
        Configuration configuration = QuickLocalFileSystem.configuration();
        configuration.set("parquet.compression", "uncompressed");
        return configuration;
    }
}
