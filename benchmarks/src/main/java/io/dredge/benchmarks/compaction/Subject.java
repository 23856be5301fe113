package io.dredge.benchmarks.compaction;

import io.dredge.harness.Installation;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** A table of small files, which can be put back after each compaction. */
final class Subject implements AutoCloseable {
    private static final int COMMITS = 10;

    final String id;
    final Dataset dataset;
    final Table table;
    final List<DataFile> inputs;
    private final Storage storage;
    private long start;

    /** A local table links to the given files. One may be given many times. */
    Subject(Installation dredge, Dataset dataset, List<Path> files) {
        this.dataset = dataset;
        String namespace = dredge.newNamespace();
        id = "lake." + namespace + ".t";
        storage = dredge.storage();
        table = dredge.catalog()
                .createTable(
                        TableIdentifier.of(namespace, "t"),
                        dataset.schema(),
                        dataset.spec(),
                        Map.of("write.parquet.compression-codec", dataset.codec()));
        inputs = IntStream.range(0, files.size())
                .parallel()
                .mapToObj(number -> place(files.get(number), number))
                .toList();
        for (int commit = 0; commit < COMMITS; commit++) {
            AppendFiles append = table.newAppend();
            inputs.subList(inputs.size() * commit / COMMITS, inputs.size() * (commit + 1) / COMMITS)
                    .forEach(append::appendFile);
            append.commit();
        }
        start = head();
    }

    long head() {
        table.refresh();
        return table.currentSnapshot().snapshotId();
    }

    void reset() {
        if (head() != start) {
            table.manageSnapshots().setCurrentSnapshot(start).commit();
        }
    }

    /** A run that left inputs as they were has the right rows, and a time that means nothing. */
    void requireAllRewritten() {
        Set<String> left = files(head(), Expressions.alwaysTrue()).stream()
                .map(DataFile::location)
                .collect(Collectors.toSet());
        if (inputs.stream().map(DataFile::location).anyMatch(left::contains)) {
            throw new IllegalStateException("The compaction did not rewrite every input of " + dataset.name());
        }
    }

    /** Deletes one row in a hundred, with a delete file for each data file as Spark writes them. */
    void deleteByPosition() {
        SplittableRandom random = new SplittableRandom(1);
        List<DeleteFile> deletes = new ArrayList<>();
        for (DataFile file : inputs) {
            PositionDeleteWriter<Record> writer = new GenericFileWriterFactory.Builder(table)
                    .build()
                    .newPositionDeleteWriter(newFile(), table.spec(), file.partition());
            try (writer) {
                for (long row = 0; row < file.recordCount(); row++) {
                    if (random.nextInt(100) == 0) {
                        writer.write(PositionDelete.<Record>create().set(file.location(), row));
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            deletes.add(writer.toDeleteFile());
        }
        commit(deletes);
    }

    /** Commits so many files of equality deletes. Each lies in the partition of the input with its number. */
    void deleteByKey(int files, IntFunction<Stream<Record>> keys) {
        Schema key = table.schema().select(dataset.keyColumns());
        GenericFileWriterFactory writers = new GenericFileWriterFactory.Builder(table)
                .equalityDeleteRowSchema(key)
                .equalityFieldIds(key.columns().stream()
                        .mapToInt(column -> column.fieldId())
                        .toArray())
                .build();
        List<DeleteFile> deletes = new ArrayList<>();
        for (int file = 0; file < files; file++) {
            EqualityDeleteWriter<Record> writer = writers.newEqualityDeleteWriter(
                    newFile(), table.spec(), inputs.get(file).partition());
            try (writer) {
                keys.apply(file).forEach(writer::write);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            deletes.add(writer.toDeleteFile());
        }
        commit(deletes);
    }

    /** The files of a snapshot that a query with this filter opens. */
    List<DataFile> files(long snapshot, Expression filter) {
        List<DataFile> files = new ArrayList<>();
        try (CloseableIterable<FileScanTask> tasks =
                table.newScan().useSnapshot(snapshot).filter(filter).planFiles()) {
            tasks.forEach(task -> files.add(task.file()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return files;
    }

    /** Conditions on the first column, spread evenly: a query's cost depends on the row group that its key falls in. */
    List<String> points(int count) {
        Types.NestedField key = table.schema().columns().get(0);
        return IntStream.range(0, count)
                .mapToObj(point -> inputs.get(inputs.size() * (2 * point + 1) / (2 * count)))
                .map(file -> key.name() + " = "
                        + Conversions.<Long>fromByteBuffer(
                                key.type(), file.lowerBounds().get(key.fieldId())))
                .toList();
    }

    boolean isLocal() {
        return table.location().startsWith("file:");
    }

    static Path path(String localLocation) {
        return Path.of(localLocation.substring("file:".length()));
    }

    @Override
    public void close() {
        try (Stream<StoredFile> files = storage.list(table.location() + "/data")) {
            storage.delete(files.map(StoredFile::location).toList());
        }
    }

    private void commit(List<DeleteFile> deletes) {
        RowDelta delta = table.newRowDelta();
        deletes.forEach(delta::addDeletes);
        delta.commit();
        start = head();
    }

    private EncryptedOutputFile newFile() {
        return EncryptedFiles.plainAsEncryptedOutput(
                table.io().newOutputFile(table.location() + "/data/" + UUID.randomUUID() + ".parquet"));
    }

    private DataFile place(Path file, int number) {
        String location = table.location() + "/data/%05d.parquet".formatted(number);
        try {
            if (isLocal()) {
                Files.createDirectories(path(table.location() + "/data"));
                Files.createLink(path(location), file);
            } else {
                storage.write(location, Files.readAllBytes(file));
            }
            return DataFiles.builder(table.spec())
                    .withPartitionPath(
                            dataset.partitions() == 1 ? "" : Dataset.PARTITION + "=" + number % dataset.partitions())
                    .withPath(location)
                    .withFormat(FileFormat.PARQUET)
                    .withFileSizeInBytes(Files.size(file))
                    .withMetrics(ParquetUtil.fileMetrics(
                            org.apache.iceberg.Files.localInput(file.toFile()), MetricsConfig.forTable(table)))
                    .build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
