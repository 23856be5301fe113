package io.dredge.iceberg.retention;

import io.dredge.core.commit.CommitJournal;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.retention.Retainable;
import io.dredge.iceberg.catalog.IcebergCommits;
import io.dredge.iceberg.catalog.IcebergContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.StrictMetricsEvaluator;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;

public record IcebergRetention(IcebergContext context) implements Retainable {
    @Override
    public void check(String column) {
        before(column, Instant.EPOCH);
    }

    @Override
    public Dropped dropBefore(String column, Instant cutoff, boolean dryRun, CommitJournal<Dropped> journal) {
        Expression old = before(column, cutoff);
        Snapshot snapshot = context.metadata().currentSnapshot();
        if (snapshot == null) {
            return new Dropped(0, 0, 0, 0, 0);
        }
        RetentionCommitBuilder drop = new RetentionCommitBuilder(context, snapshot.snapshotId(), column, old, dryRun);
        StrictMetricsEvaluator allOld =
                new StrictMetricsEvaluator(context.metadata().schema(), old);
        try (CloseableIterable<FileScanTask> tasks = context.table()
                .newScan()
                .filter(old)
                .includeColumnStats(List.of(column))
                .planFiles()) {
            for (FileScanTask task : tasks) {
                if (task.residual().op() == Expression.Operation.TRUE
                        || (allOld.eval(task.file()) && drop.trustsBounds(task.file()))) {
                    drop.whole(task);
                } else {
                    drop.trim(task);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!dryRun && !drop.isEmpty()) {
            String commit = UUID.randomUUID().toString();
            journal.committing(commit, drop.counts());
            IcebergCommits.run(() -> context.backend().inTurn(() -> drop.commit(commit)));
        }
        return drop.counts();
    }

    private Expression before(String column, Instant cutoff) {
        Schema schema = context.metadata().schema();
        Types.NestedField field = schema.findField(column);
        if (field == null || schema.accessorForField(field.fieldId()) == null) {
            throw new DredgeException(
                    ErrorCode.UNKNOWN_COLUMN,
                    context.ref().id() + " has no column '" + column + "' outside lists and maps");
        }
        TypeID type = field.type().typeId();
        if (type == TypeID.DATE) {
            return Expressions.lessThan(column, DateTimeUtil.daysFromDate(LocalDate.ofInstant(cutoff, ZoneOffset.UTC)));
        }
        if (type != TypeID.TIMESTAMP && type != TypeID.TIMESTAMP_NANO) {
            throw new DredgeException(
                    ErrorCode.INVALID_OPTION,
                    "Column '" + column + "' is a " + field.type() + ", not a date or a timestamp");
        }
        // Iceberg reads a plain number as microseconds for both precisions.
        return Expressions.lessThan(column, DateTimeUtil.microsFromInstant(cutoff));
    }
}
