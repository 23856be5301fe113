package io.dredge.iceberg.retention;

import io.dredge.core.retention.Retainable.Dropped;
import io.dredge.iceberg.catalog.IcebergCommits;
import io.dredge.iceberg.catalog.IcebergContext;
import io.dredge.iceberg.files.DataEntry;
import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.files.ParquetLayout;
import io.dredge.iceberg.files.PositionDeletes;
import io.dredge.iceberg.files.RowCopy;
import io.dredge.iceberg.files.RowFiles;
import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.calendar.StoredTimes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Gathers one commit that drops old rows. In a file that also holds newer ones they are marked as deleted, which
 * compaction later applies. Format version 1 has no deletes, so there the file is written again.
 */
final class RetentionCommitBuilder {
    private final IcebergContext context;
    private final TableMetadata table;
    private final long snapshot;
    private final Schema timeColumn;
    private final Evaluator old;
    private final boolean dryRun;
    private final RewriteEngine engine;
    private final ParquetLayout layout;
    private final int columnId;
    private final RowFiles rows;
    private final PositionDeletes deletes;

    private final List<DataFile> dropped = new ArrayList<>();
    private final List<DataFile> trimmed = new ArrayList<>();
    private final List<DataFile> copies = new ArrayList<>();
    private final List<DeleteFile> newDeletes = new ArrayList<>();
    private final List<DeleteFile> replacedDeletes = new ArrayList<>();
    private long rowsTrimmed;

    RetentionCommitBuilder(IcebergContext context, long snapshot, String column, Expression old, boolean dryRun) {
        this.context = context;
        this.snapshot = snapshot;
        this.dryRun = dryRun;
        table = context.metadata();
        timeColumn = table.schema().select(column);
        this.old = new Evaluator(timeColumn.asStruct(), old);
        engine = new RewriteEngine(context.storage());
        layout = new ParquetLayout(table, table.schema());
        columnId = table.schema().findField(column).fieldId();
        rows = new RowFiles(table, context.backend().io());
        deletes = new PositionDeletes(table, context.storage());
    }

    /** Importing a file takes its bounds from its footer as they are, even if they count milliseconds. */
    boolean trustsBounds(DataFile file) {
        if (file.format() != FileFormat.PARQUET
                || !table.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING)) {
            return true;
        }
        MessageType own = engine.open(file.location(), file.fileSizeInBytes()).schema();
        ColumnDescriptor stored = ParquetLayout.leavesById(layout.withIds(own)).get(columnId);
        return stored != null
                && StoredTimes.unitOf(stored.getPrimitiveType())
                        .equals(layout.leaf(columnId).flatMap(leaf -> StoredTimes.unitOf(leaf.getPrimitiveType())));
    }

    void whole(FileScanTask task) {
        dropped.add(task.file().copyWithoutStats());
    }

    void trim(FileScanTask task) {
        DataFile file = task.file().copyWithoutStats();
        RoaringBitmap gone = new RoaringBitmap();
        List<DeleteFile> positional = task.deletes().stream()
                .filter(delete -> delete.content() == FileContent.POSITION_DELETES)
                .toList();
        positional.forEach(delete -> deletes.read(DeleteEntry.of(delete), file.location()::equals)
                .values()
                .forEach(gone::or));
        long before = gone.getLongCardinality();
        InternalRecordWrapper wrapper = new InternalRecordWrapper(timeColumn.asStruct());
        int[] position = {0};
        rows.read(DataEntry.of(file, task.spec()), timeColumn, row -> {
            // Iceberg's evaluator takes a null for the least value.
            if (!isNull(row) && old.eval(wrapper.wrap(row))) {
                gone.add(position[0]);
            }
            position[0]++;
        });
        if (gone.getLongCardinality() == before) {
            return;
        }
        if (gone.getLongCardinality() == file.recordCount()) {
            whole(task);
            return;
        }
        trimmed.add(file);
        rowsTrimmed += gone.getLongCardinality() - before;
        if (dryRun) {
            return;
        }
        if (table.formatVersion() == 1) {
            copies.add(copyWithout(task, gone));
        } else {
            FileFormat format = table.formatVersion() == 2 ? FileFormat.PARQUET : FileFormat.PUFFIN;
            newDeletes.add(deletes.write(newLocation(task, format), file, gone));
            positional.stream().filter(ContentFileUtil::isFileScoped).forEach(replacedDeletes::add);
        }
    }

    boolean isEmpty() {
        return dropped.isEmpty() && trimmed.isEmpty();
    }

    Dropped counts() {
        return new Dropped(
                dropped.size(),
                dropped.stream().mapToLong(DataFile::fileSizeInBytes).sum(),
                dropped.stream().mapToLong(DataFile::recordCount).sum(),
                trimmed.size(),
                rowsTrimmed);
    }

    void commit(String id) {
        if (newDeletes.isEmpty()) {
            OverwriteFiles overwrite = context.table().newOverwrite().set(IcebergCommits.ID, id);
            dropped.forEach(overwrite::deleteFile);
            trimmed.forEach(overwrite::deleteFile);
            copies.forEach(overwrite::addFile);
            overwrite
                    .validateFromSnapshot(snapshot)
                    .validateNoConflictingDeletes()
                    .commit();
        } else {
            RowDelta delta = context.table().newRowDelta().set(IcebergCommits.ID, id);
            dropped.forEach(delta::removeRows);
            newDeletes.forEach(delta::addDeletes);
            replacedDeletes.forEach(delta::removeDeletes);
            delta.validateFromSnapshot(snapshot)
                    .validateDataFilesExist(
                            trimmed.stream().map(DataFile::location).toList())
                    .validateDeletedFiles()
                    .commit();
        }
    }

    private DataFile copyWithout(FileScanTask task, RoaringBitmap gone) {
        DataEntry file = DataEntry.of(task.file(), task.spec());
        FileFormat format = file.format();
        RowCopy copy = new RowCopy(context.storage(), table, layout);
        DataWriter<Record> writer = new RowFiles(table, new StorageFileIO(context.storageLike(file.location())))
                .writer(
                        newLocation(task, format),
                        format,
                        table.schema(),
                        task.spec(),
                        task.partition(),
                        RowFiles.unbounded(format, table.schema(), List.of(copy.textOf(file))));
        try (writer) {
            copy.read(file, gone, format, task.spec(), writer::write);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return writer.toDataFile();
    }

    private String newLocation(FileScanTask task, FileFormat format) {
        String name = format.addExtension(UUID.randomUUID().toString());
        return task.spec().isPartitioned()
                ? context.backend().locationProvider().newDataLocation(task.spec(), task.partition(), name)
                : context.backend().locationProvider().newDataLocation(name);
    }

    private static boolean isNull(Record row) {
        Object value = row.get(0);
        return value == null || (value instanceof Record nested && isNull(nested));
    }
}
