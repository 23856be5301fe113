package io.dredge.service.cleanup;

import io.dredge.core.commit.JobFence;
import io.dredge.iceberg.catalog.TableBackends;
import io.dredge.store.table.TableDirectory;
import java.util.Optional;
import java.util.UUID;
import org.springframework.stereotype.Component;

/** The dropped tables that can no longer be restored. */
@Component
public record DroppedTables(TableDirectory directory, TableBackends backends) {

    public Optional<TableDirectory.Drop> finalDrop(UUID table) {
        return directory.finalDrop(table);
    }

    public void forget(UUID table, JobFence fence) {
        backends.forget(table, fence);
    }
}
