package io.dredge.iceberg.history;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.catalog.IcebergCommits;
import io.dredge.iceberg.catalog.IcebergContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Pattern;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.EnvironmentContext;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.Transactions;
import org.apache.iceberg.util.SnapshotUtil;

/** Moves the main branch back. */
record IcebergRollback(IcebergContext context) {
    private static final Pattern COUNTED_BY_ICEBERG =
            Pattern.compile("(added|deleted|removed|total|changed|manifests|entries|partition)-.*|partitions\\..*");

    /** A version that an earlier rollback left behind is in the snapshot log, so a rollback can be undone. */
    void rollBackTo(Snapshot target, boolean dryRun) {
        Table table = context.table();
        long id = target.snapshotId();
        if (table.history().stream().noneMatch(entry -> entry.snapshotId() == id) && !isOnMain(table, target)) {
            throw new DredgeException(ErrorCode.VERSION_NOT_FOUND, "Version " + id + " was never on the main branch");
        }
        requireFit(target);
        if (!dryRun) {
            IcebergCommits.run(() -> context.backend()
                    .held(() -> table.manageSnapshots().setCurrentSnapshot(id).commit()));
        }
    }

    /**
     * Goes back to the compaction's parent and repeats the later appends, in one commit. Adding the old files again
     * would be simpler, but Iceberg's own expiry deletes whatever an expired ancestor has removed.
     */
    void undo(Snapshot compaction, boolean dryRun) {
        appendsSince(compaction);
        if (!dryRun) {
            IcebergCommits.run(() -> context.backend().held(() -> commitUndo(compaction)));
        }
    }

    private void commitUndo(Snapshot compaction) {
        Table table = context.table();
        TableMetadata base = context.metadata();
        Deque<Snapshot> appends = appendsSince(compaction);
        Transaction change =
                Transactions.newTransaction(table.name(), new PinnedTableOperations(context.backend(), base));
        change.manageSnapshots().rollbackTo(compaction.parentId()).commit();
        for (Snapshot append : appends) {
            AppendFiles again = change.newFastAppend();
            SnapshotChanges.builderFor(table)
                    .snapshot(append)
                    .build()
                    .addedDataFiles()
                    .forEach(again::appendFile);
            // Streaming writers find their last checkpoint in these.
            append.summary().forEach((key, value) -> {
                if (!COUNTED_BY_ICEBERG.matcher(key).matches()
                        && !EnvironmentContext.get().containsKey(key)) {
                    again.set(key, value);
                }
            });
            again.set(SnapshotSummary.SOURCE_SNAPSHOT_ID_PROP, Long.toString(append.snapshotId()))
                    .commit();
        }
        change.commitTransaction();
    }

    private Deque<Snapshot> appendsSince(Snapshot compaction) {
        Table table = context.table();
        if (!isOnMain(table, compaction)
                || compaction.parentId() == null
                || table.snapshot(compaction.parentId()) == null) {
            throw cannotUndo("it is not on the main branch, or the version before it has expired");
        }
        Deque<Snapshot> appends = new ArrayDeque<>();
        for (Snapshot later :
                SnapshotUtil.ancestorsBetween(table, table.currentSnapshot().snapshotId(), compaction.snapshotId())) {
            if (DataOperations.APPEND.equals(later.operation())) {
                appends.addFirst(later);
            } else if (!DataOperations.REPLACE.equals(later.operation())) {
                throw cannotUndo("version " + later.snapshotId() + " has changed rows since");
            }
        }
        if (!appends.isEmpty() && context.metadata().formatVersion() >= 3) {
            throw cannotUndo("the rows appended since would get new row ids");
        }
        return appends;
    }

    /** A rollback keeps the present schema, which a REPLACE may have changed in any way. */
    private void requireFit(Snapshot target) {
        TableMetadata table = context.metadata();
        Schema earlier = target.schemaId() == null ? null : table.schemasById().get(target.schemaId());
        if (earlier != null) {
            new SchemaCompatibility(earlier, table.schema()).obstacle().ifPresent(reason -> {
                throw new DredgeException(
                        ErrorCode.WRONG_STATE,
                        "The files of version " + target.snapshotId() + " do not fit the table as it is now: "
                                + reason);
            });
        }
    }

    private static boolean isOnMain(Table table, Snapshot snapshot) {
        return SnapshotUtil.currentAncestorIds(table).contains(snapshot.snapshotId());
    }

    private static DredgeException cannotUndo(String reason) {
        return new DredgeException(ErrorCode.WRONG_STATE, "The compaction cannot be undone: " + reason);
    }
}
