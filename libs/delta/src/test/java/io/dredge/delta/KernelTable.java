package io.dredge.delta;

import static io.dredge.tables.contract.Person.people;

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
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.data.TransactionStateRow;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampType;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.DataFileStatus;
import io.dredge.core.table.Format;
import io.dredge.core.table.Table;
import io.dredge.core.table.TableRef;
import io.dredge.core.table.Writers;
import io.dredge.delta.log.LogListing;
import io.dredge.storage.LocalStorage;
import io.dredge.storage.Storage;
import io.dredge.tables.contract.LibraryTable;
import io.dredge.tables.contract.Maintenance;
import io.dredge.tables.contract.Person;
import io.dredge.tables.contract.QuickLocalFileSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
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
import java.util.stream.LongStream;
import java.util.zip.CRC32;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A table that Delta Kernel's default engine writes and reads. */
final class KernelTable implements LibraryTable {
    private static final StructType SCHEMA = new StructType()
            .add("id", LongType.LONG)
            .add("email", StringType.STRING)
            .add("customer", StringType.STRING)
            .add("seen", TimestampType.TIMESTAMP)
            .add("region", StringType.STRING);
    /** The columns that files hold: all but the partition column. */
    private static final List<Function<Person, Object>> STORED =
            List.of(Person::id, Person::email, Person::customer, Person::seenMicros);

    private static final int VECTOR_MAGIC = 1681511377;
    private static final Engine ENGINE = DefaultEngine.create(configuration());

    private final Path folder;
    private final TableRef ref;
    private final io.delta.kernel.Table kernel;

    KernelTable(Path folder, Map<String, String> properties) {
        this.folder = folder;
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
    public Path writeWithoutCommit(Person person) {
        return folder.resolve(write(transaction().getTransactionState(ENGINE), List.of(person))
                .getPath());
    }

    @Override
    public String delete(Person person) {
        Scan scan = latest().getScanBuilder().build();
        for (Row file : files(scan)) {
            List<Person> rows = read(scan, file);
            int position = rows.indexOf(person);
            if (position >= 0) {
                AddFile add = new AddFile(file.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL));
                Row removal = SingleAction.createRemoveFileSingleAction(add.toRemoveFileRow(true, Optional.empty()));
                if (latest().getTableProperties().containsKey("delta.enableDeletionVectors")) {
                    return commit(List.of(), List.of(removal, withDeleted(add, position)));
                }
                rows.remove(position);
                return commit(rows, List.of(removal));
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

    /** Has Kernel write a checkpoint of the current version. */
    void checkpoint() throws IOException {
        kernel.checkpoint(ENGINE, latest().getVersion());
    }

    void setProperty(String name, String value) {
        kernel.createTransactionBuilder(ENGINE, "test", Operation.MANUAL_UPDATE)
                .withTableProperties(ENGINE, Map.of(name, value))
                .build(ENGINE)
                .commit(ENGINE, CloseableIterable.emptyIterable());
    }

    /** Deletes the commits before a version, so that readers must start from a checkpoint. */
    void cutLogBefore(long version) throws IOException {
        for (long old = 0; old < version; old++) {
            Files.delete(Path.of(LogListing.commitLocation(folder.toString(), old)));
        }
    }

    Maintenance dredge(Path scratch) {
        return new Maintenance(this::load, new LocalStorage(), scratch);
    }

    private Transaction transaction() {
        return kernel.createTransactionBuilder(ENGINE, "test", Operation.WRITE).build(ENGINE);
    }

    private Snapshot latest() {
        return kernel.getLatestSnapshot(ENGINE);
    }

    private String commit(List<Person> people, List<Row> otherActions) {
        Transaction transaction = transaction();
        Row state = transaction.getTransactionState(ENGINE);
        List<Row> actions = new ArrayList<>(otherActions);
        for (List<Person> region : Person.byRegion(people)) {
            actions.add(
                    SingleAction.createAddFileSingleAction(write(state, region).toRow()));
        }
        return Long.toString(transaction
                .commit(ENGINE, CloseableIterable.inMemoryIterable(Utils.toCloseableIterator(actions.iterator())))
                .getVersion());
    }

    /** Kernel's own path for writing refuses tables with column mapping, so this gives the physical names itself. */
    private AddFile write(Row transaction, List<Person> people) {
        StructType physical = TransactionStateRow.getPhysicalSchema(transaction);
        StructType stored = new StructType(physical.fields().subList(0, STORED.size()));
        ColumnVector[] vectors = IntStream.range(0, STORED.size())
                .mapToObj(i -> DefaultGenericVector.fromArray(
                        stored.at(i).getDataType(),
                        people.stream().map(STORED.get(i)).toArray()))
                .toArray(ColumnVector[]::new);
        FilteredColumnarBatch rows =
                new FilteredColumnarBatch(new DefaultColumnarBatch(people.size(), stored, vectors), Optional.empty());
        String partitionColumn = physical.at(STORED.size()).getName();
        String region = people.get(0).region();
        String root = TransactionStateRow.getTablePath(transaction);
        try {
            DataFileStatus file = ENGINE.getParquetHandler()
                    .writeParquetFiles(
                            root + "/" + partitionColumn + "=" + region,
                            Utils.singletonCloseableIterator(rows),
                            stored.fieldNames().stream().map(Column::new).toList())
                    .toInMemoryList()
                    .get(0);
            return AddFile.convertDataFileStatus(
                    physical,
                    URI.create(root),
                    file,
                    Map.of(partitionColumn, Literal.ofString(region)),
                    true,
                    Map.of(),
                    Optional.empty(),
                    Optional.empty(),
                    Optional.empty());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The same file again, with a deletion vector that hides one more row. */
    private Row withDeleted(AddFile file, int liveRow) {
        RoaringBitmap deleted = new RoaringBitmap();
        file.getDeletionVector()
                .ifPresent(vector -> LongStream.of(
                                DeletionVectorUtils.loadNewDvAndBitmap(ENGINE, folder.toString(), vector)
                                        ._2
                                        .toArray())
                        .forEach(position -> deleted.add((int) position)));
        deleted.add(IntStream.iterate(0, position -> position + 1)
                .filter(position -> !deleted.contains(position))
                .skip(liveRow)
                .findFirst()
                .orElseThrow());
        StructType physical =
                TransactionStateRow.getPhysicalSchema(transaction().getTransactionState(ENGINE));
        return SingleAction.createAddFileSingleAction(AddFile.createAddFileRow(
                physical,
                file.getPath(),
                file.getPartitionValues(),
                file.getSize(),
                file.getModificationTime(),
                true,
                Optional.of(store(deleted)),
                file.getTags(),
                file.getBaseRowId(),
                file.getDefaultRowCommitVersion(),
                file.getStats(physical)));
    }

    /** Kernel reads deletion vectors and writes none, so this follows the layout in Delta's protocol. */
    private DeletionVectorDescriptor store(RoaringBitmap positions) {
        ByteBuffer vector = ByteBuffer.allocate(16 + positions.serializedSizeInBytes())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(VECTOR_MAGIC)
                .putLong(1)
                .putInt(0);
        positions.serialize(vector);
        CRC32 checksum = new CRC32();
        checksum.update(vector.array());
        ByteBuffer file = ByteBuffer.allocate(9 + vector.capacity())
                .put((byte) 1)
                .putInt(vector.capacity())
                .put(vector.array())
                .putInt((int) checksum.getValue());
        UUID name = UUID.randomUUID();
        new LocalStorage().write(folder + "/deletion_vector_" + name + ".bin", file.array());
        return new DeletionVectorDescriptor(
                DeletionVectorDescriptor.UUID_DV_MARKER,
                Base85Codec.encodeUUID(name),
                Optional.of(1),
                vector.capacity(),
                positions.getCardinality());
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
