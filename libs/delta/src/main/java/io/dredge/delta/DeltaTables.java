package io.dredge.delta;

import io.dredge.core.job.Fence;
import io.dredge.core.table.Format;
import io.dredge.core.table.Table;
import io.dredge.core.table.TableRef;
import io.dredge.delta.commit.DeltaContext;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.Listing;
import io.dredge.delta.log.LogReader;
import io.dredge.formats.Adapter;
import io.dredge.formats.Coordinator;
import io.dredge.storage.Storage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Opens Delta tables, whose state is always read from their logs. */
public final class DeltaTables implements Adapter {
    private final LogReader reader;
    private final Coordinator coordinator;

    public DeltaTables(Storage storage, Coordinator coordinator) {
        reader = new LogReader(storage);
        this.coordinator = coordinator;
    }

    @Override
    public Format format() {
        return Format.DELTA;
    }

    @Override
    public Table load(TableRef ref, @Nullable Fence fence) {
        return new DeltaTable(new DeltaContext(ref, fence, coordinator, DeltaLog.open(reader, ref.location())));
    }

    @Override
    public Optional<String> tableMarkedBy(String file) {
        return Listing.tableOfCommit(file);
    }
}
