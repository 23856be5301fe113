package io.dredge.iceberg.retention;

import static java.util.Objects.requireNonNull;

import io.dredge.core.commit.CommitJournal;
import io.dredge.core.memory.HeapGuard;
import io.dredge.iceberg.catalog.IcebergCommits;
import io.dredge.iceberg.catalog.IcebergContext;
import io.dredge.iceberg.files.DataEntry;
import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.files.ParquetLayout;
import io.dredge.iceberg.files.PartitionId;
import io.dredge.iceberg.retention.IcebergFileTrimmer.Output;
import io.dredge.iceberg.retention.IcebergFileTrimmer.Source;
import io.dredge.iceberg.schema.IcebergColumns;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.calendar.StoredTimes;
import io.dredge.tables.retention.BaseRetention;
import io.dredge.tables.retention.Cutoff;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.StrictMetricsEvaluator;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;

/** Lists an Iceberg table's files with old rows by a scan, and drops those rows in one snapshot. */
public final class IcebergRetention extends BaseRetention<Source, Output> {
    private final IcebergContext context;
    private final TableMetadata table;
    private final Map<String, DataFile> listedFiles = new HashMap<>();
    private final Map<String, DeleteFile> listedDeletes = new HashMap<>();
    private final Set<String> inOldPartitions = new HashSet<>();

    public IcebergRetention(IcebergContext context) {
        super(Source.class, Output.class);
        this.context = context;
        table = context.metadata();
    }

    @Override
    protected TableSchema schema() {
        return IcebergColumns.of(table.schema());
    }

    @Override
    protected String definition() {
        return table.uuid() + " " + table.formatVersion() + " " + table.schema()
                + table.property(TableProperties.DEFAULT_NAME_MAPPING, "");
    }

    @Override
    protected List<Listed<Source>> list(Cutoff cutoff) {
        Expression old = oldRows(cutoff);
        StrictMetricsEvaluator allOld = new StrictMetricsEvaluator(table.schema(), old);
        Set<Integer> unknownWithDeletes = unknownSpecsWithDeletes();
        List<Listed<Source>> listed = new ArrayList<>();
        try (CloseableIterable<FileScanTask> tasks = context.table()
                .newScan()
                .filter(old)
                .includeColumnStats(List.of(cutoff.column().dottedName()))
                .planFiles()) {
            for (FileScanTask task : tasks) {
                HeapGuard.check();
                DataFile file = task.file();
                if (unknownWithDeletes.contains(file.specId())) {
                    throw IcebergFileTrimmer.partitionColumnIsGone(file.specId());
                }
                boolean inOldPartition = task.residual().op() == Expression.Operation.TRUE;
                boolean whole = inOldPartition || allOld.eval(file);
                if (inOldPartition) {
                    inOldPartitions.add(file.location());
                }
                List<DeleteFile> deletes = task.deletes().stream()
                        .filter(delete -> !inOldPartition && delete.content() == FileContent.POSITION_DELETES)
                        .sorted(Comparator.comparing(delete -> DeleteEntry.id(delete)))
                        .toList();
                listedFiles.put(file.location(), file.copyWithoutStats());
                deletes.forEach(delete -> listedDeletes.put(DeleteEntry.id(delete), delete));
                Source source = new Source(
                        DataEntry.of(file, PartitionId.of(table.spec(file.specId()), file.partition())),
                        deletes.stream().map(DeleteEntry::of).toList());
                listed.add(new Listed<>(source, file.fileSizeInBytes(), file.recordCount(), whole));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return listed;
    }

    @Override
    protected OldRows<Output> read(Source file, Cutoff cutoff) {
        return new IcebergFileTrimmer(context, table, file).find(cutoff.column(), oldRows(cutoff));
    }

    @Override
    protected void remove(List<Removal<Source, Output>> removals, Cutoff cutoff, CommitJournal<Dropped> journal) {
        String id = UUID.randomUUID().toString();
        journal.committing(id, total(removals));
        boolean marks = table.formatVersion() > 1 && total(removals).filesTrimmed() > 0;
        IcebergCommits.run(() ->
                context.backend().inTurn(marks ? () -> markRows(id, removals) : () -> replaceFiles(id, removals)));
    }

    private void replaceFiles(String id, List<Removal<Source, Output>> removals) {
        OverwriteFiles overwrite = context.table().newOverwrite().set(IcebergCommits.ID, id);
        for (var removal : removals) {
            overwrite.deleteFile(listed(removal.file()));
            if (removal.replacement() != null) {
                overwrite.addFile(removal.replacement().file().toDataFile(table));
            }
        }
        overwrite
                .validateFromSnapshot(table.currentSnapshot().snapshotId())
                .validateNoConflictingDeletes()
                .commit();
    }

    private void markRows(String id, List<Removal<Source, Output>> removals) {
        RowDelta delta = context.table().newRowDelta().set(IcebergCommits.ID, id);
        for (var removal : removals) {
            DataFile file = listed(removal.file());
            if (removal.replacement() == null) {
                delta.removeRows(file);
            } else {
                delta.addDeletes(removal.replacement().toDeleteFile(table, file.location()))
                        .validateDataFilesExist(List.of(file.location()));
                removal.file().deletes().stream()
                        .map(delete -> requireNonNull(listedDeletes.get(delete.id())))
                        .filter(ContentFileUtil::isFileScoped)
                        .forEach(delta::removeDeletes);
            }
        }
        delta.validateFromSnapshot(table.currentSnapshot().snapshotId())
                .validateDeletedFiles()
                .commit();
    }

    /** Dropping even a whole file of these writes its manifest again, and with it the other files' partition values. */
    private Set<Integer> unknownSpecsWithDeletes() {
        if (table.currentSnapshot() == null || table.specs().stream().allMatch(PartitionId::isKnown)) {
            return Set.of();
        }
        return table.currentSnapshot().deleteManifests(context.backend().io()).stream()
                .filter(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())
                .map(ManifestFile::partitionSpecId)
                .filter(spec -> !PartitionId.isKnown(table.spec(spec)))
                .collect(Collectors.toSet());
    }

    private DataFile listed(Source source) {
        return requireNonNull(listedFiles.get(source.file().location()));
    }

    /** Importing a file takes its bounds from its footer as they are, even if they count milliseconds. */
    @Override
    protected boolean trustsBounds(Source source, Cutoff cutoff) {
        DataEntry file = source.file();
        if (inOldPartitions.contains(file.location())
                || file.format() != FileFormat.PARQUET
                || !table.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING)) {
            return true;
        }
        int column = requireNonNull(cutoff.column().id());
        ParquetLayout layout = new ParquetLayout(table, table.schema());
        MessageType own = new RewriteEngine(context.storage())
                .open(file.location(), file.size())
                .schema();
        ColumnDescriptor stored = ParquetLayout.leavesById(layout.withIds(own)).get(column);
        return stored != null
                && StoredTimes.unitOf(stored.getPrimitiveType())
                        .equals(layout.leaf(column).flatMap(leaf -> StoredTimes.unitOf(leaf.getPrimitiveType())));
    }

    /** Iceberg takes a null for the least value, and reads a plain number as microseconds for both precisions. */
    private static Expression oldRows(Cutoff cutoff) {
        String column = cutoff.column().dottedName();
        return Expressions.and(
                Expressions.notNull(column),
                cutoff.column().is(SqlType.DATE)
                        ? Expressions.lessThan(column, DateTimeUtil.daysFromInstant(cutoff.instant()))
                        : Expressions.lessThan(column, DateTimeUtil.microsFromInstant(cutoff.instant())));
    }
}
