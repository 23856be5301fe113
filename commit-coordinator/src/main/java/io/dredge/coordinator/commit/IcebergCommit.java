package io.dredge.coordinator.commit;

import io.dredge.coordinator.queue.CommitConflictException;
import io.dredge.coordinator.queue.QueuedCommit;
import io.dredge.store.table.ManagedTableRow;
import io.dredge.store.table.RetiredFiles;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/**
 * A client's commit as the queue sees it.
 *
 * @param append the same commit, if it can be rebased
 */
record IcebergCommit(
        MetadataPublisher publisher,
        TableUpdateRequest proposal,
        @Nullable AppendCommit append,
        @Nullable String writer,
        @Nullable String rowLevelWriter,
        boolean onlyInTurn)
        implements QueuedCommit {
    @Override
    public Optional<Draft> draft(ManagedTableRow table) {
        IcebergMetadataDraft draft = new IcebergMetadataDraft(publisher, table);
        try {
            return draft.add(proposal, append) ? Optional.of(draft) : Optional.empty();
        } catch (RetiredFiles.Refusal e) {
            throw e;
        } catch (CommitFailedException e) {
            Snapshot head = draft.base().currentSnapshot();
            throw new CommitConflictException(e.getMessage(), head != null && RowLevelWriteDetector.is(head));
        }
    }
}
