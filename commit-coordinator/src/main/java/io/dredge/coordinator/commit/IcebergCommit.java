package io.dredge.coordinator.commit;

import io.dredge.coordinator.queue.Commit;
import io.dredge.coordinator.queue.LostRace;
import io.dredge.coordinator.queue.TableRow;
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
        Publisher publisher,
        Proposal proposal,
        @Nullable Append append,
        @Nullable String writer,
        @Nullable String rowLevelWriter,
        boolean onlyInTurn)
        implements Commit {
    @Override
    public Optional<Draft> draft(TableRow table) {
        IcebergDraft draft = new IcebergDraft(publisher, table);
        try {
            return draft.add(proposal, append) ? Optional.of(draft) : Optional.empty();
        } catch (RetiredFiles.Refusal e) {
            throw e;
        } catch (CommitFailedException e) {
            Snapshot head = draft.base().currentSnapshot();
            throw new LostRace(e.getMessage(), head != null && RowLevel.is(head));
        }
    }
}
