package io.dredge.coordinator.commit;

import io.dredge.coordinator.queue.Commit;
import io.dredge.coordinator.queue.TableRow;
import io.dredge.coordinator.queue.Turns;
import io.dredge.coordinator.table.MetadataFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** The next metadata of one table, from one commit or from several. */
final class IcebergDraft implements Commit.Draft {
    private final Publisher publisher;
    private final TableRow row;
    private final MetadataFile base;
    private final List<Proposal> proposals = new ArrayList<>();
    private TableMetadata next;

    IcebergDraft(Publisher publisher, TableRow row) {
        this.publisher = publisher;
        this.row = row;
        base = publisher.files().of(row);
        next = base.metadata();
    }

    /** Returns false if the commit changes nothing, or has landed before. */
    boolean add(Proposal proposal) {
        if (row.dropped() && proposal.fence() == null) {
            throw new NoSuchTableException("Table does not exist: %s", row.id());
        }
        if (publisher.hasLanded(row, base.metadata(), proposal)) {
            return false;
        }
        TableMetadata changed = proposal.applyTo(next);
        if (changed == next) {
            return false;
        }
        next = changed;
        return proposals.add(proposal);
    }

    TableMetadata base() {
        return base.metadata();
    }

    Publisher.Step write(Turns turns) {
        return new Publisher.Step(
                row,
                turns,
                base,
                publisher.files().write(next, base.location()),
                proposals.stream().map(Proposal::event).toList(),
                proposals.stream().flatMap(proposal -> publisher.receiptsOf(row, proposal)).toList(),
                List.of());
    }

    @Override
    public Optional<TableRow> store(Turns turns) {
        return publisher.publish(write(turns));
    }
}
