package io.dredge.iceberg.retention;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.catalog.IcebergContext;
import io.dredge.iceberg.files.DataEntry;
import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.files.ParquetLayout;
import io.dredge.iceberg.files.PartitionId;
import io.dredge.iceberg.files.PositionDeletes;
import io.dredge.iceberg.files.RowCopy;
import io.dredge.iceberg.files.RowFiles;
import io.dredge.iceberg.files.WrittenFile;
import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.tables.retention.BaseRetention.OldRows;
import io.dredge.tables.schema.TableColumn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.DataWriter;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the old rows of one data file and marks them as deleted, which compaction later applies. Format version 1 has
 * no deletes, so there the file is written again.
 */
record IcebergFileTrimmer(IcebergContext context, TableMetadata table, Source source) {
    /** @param deletes the position deletes that apply to it */
    record Source(DataEntry file, List<DeleteEntry> deletes) {}

    /**
     * A copy of a data file, a position delete file or a deletion vector.
     *
     * @param offset where a vector starts in its file. It and the vector's length are null for the other two.
     */
    record Output(
            WrittenFile file,
            @Nullable Long offset,
            @Nullable Long length) {
        DeleteFile toDeleteFile(TableMetadata table, String target) {
            PartitionSpec spec = table.spec(file.partition().spec());
            FileMetadata.Builder deletes = FileMetadata.deleteFileBuilder(spec)
                    .ofPositionDeletes()
                    .withPath(file.location())
                    .withFileSizeInBytes(file.size())
                    .withMetrics(file.metrics())
                    .withSplitOffsets(file.splitOffsets())
                    .withReferencedDataFile(target);
            if (offset != null && length != null) {
                deletes.withContentOffset(offset).withContentSizeInBytes(length);
            }
            return (spec.isPartitioned()
                            ? deletes.withPartition(file.partition().tuple(spec))
                            : deletes)
                    .build();
        }
    }

    OldRows<Output> find(TableColumn column, Expression old) {
        DataEntry file = source.file();
        PositionDeletes deletes = new PositionDeletes(table, context.storage());
        RoaringBitmap gone = new RoaringBitmap();
        source.deletes()
                .forEach(delete ->
                        deletes.read(delete, file.location()::equals).values().forEach(gone::or));
        long deleted = gone.getLongCardinality();
        Schema times = table.schema().select(column.dottedName());
        Evaluator isOld = new Evaluator(times.asStruct(), old);
        InternalRecordWrapper wrapper = new InternalRecordWrapper(times.asStruct());
        int[] position = {0};
        new RowFiles(table, context.backend().io()).read(file, times, row -> {
            if (!isNull(row) && isOld.eval(wrapper.wrap(row))) {
                gone.add(position[0]);
            }
            position[0]++;
        });
        long found = gone.getLongCardinality() - deleted;
        if (found > 0
                && found + deleted < file.rows()
                && table.formatVersion() > 1
                && !PartitionId.isKnown(table.spec(file.partition().spec()))) {
            throw partitionColumnIsGone(file.partition().spec());
        }
        return new OldRows<>(
                file.size(),
                file.rows(),
                deleted,
                found,
                creating -> table.formatVersion() == 1 ? copyWithout(gone, creating) : mark(deletes, gone, creating));
    }

    /** Iceberg then writes null for the partition's value, and its readers no longer pair data files with deletes. */
    static DredgeException partitionColumnIsGone(int spec) {
        return new DredgeException(
                ErrorCode.UNSUPPORTED,
                "Old rows lie in files of partition spec " + spec
                        + ", whose partition column was dropped, so changing them"
                        + " could make the table unreadable. Rewrite those files with an engine first");
    }

    private Output mark(PositionDeletes deletes, RoaringBitmap gone, Consumer<String> creating) {
        DataEntry file = source.file();
        FileFormat format = table.formatVersion() == 2 ? FileFormat.PARQUET : FileFormat.PUFFIN;
        DeleteFile written = deletes.write(newLocation(format, creating), file.location(), file.partition(), gone);
        return new Output(
                WrittenFile.of(written, file.partition(), 0), written.contentOffset(), written.contentSizeInBytes());
    }

    private Output copyWithout(RoaringBitmap gone, Consumer<String> creating) {
        DataEntry file = source.file();
        PartitionSpec spec = table.spec(file.partition().spec());
        RowCopy copy = new RowCopy(context.storage(), table, new ParquetLayout(table, table.schema()));
        DataWriter<Record> writer = new RowFiles(table, new StorageFileIO(context.storageLike(file.location())))
                .writer(
                        newLocation(file.format(), creating),
                        file.format(),
                        table.schema(),
                        spec,
                        file.partition().tuple(spec),
                        RowFiles.unbounded(file.format(), table.schema(), List.of(copy.textOf(file))));
        try (writer) {
            copy.read(file, gone, file.format(), spec, writer::write);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Output(WrittenFile.of(writer.toDataFile(), file.partition(), 0), null, null);
    }

    private String newLocation(FileFormat format, Consumer<String> creating) {
        String name = format.addExtension(UUID.randomUUID().toString());
        String location =
                source.file().partition().newLocation(context.backend().locationProvider(), table, name);
        creating.accept(location);
        return location;
    }

    private static boolean isNull(Record row) {
        Object value = row.get(0);
        return value == null || (value instanceof Record nested && isNull(nested));
    }
}
