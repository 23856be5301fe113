package io.dredge.api.connect;

import io.dredge.core.access.Caller;
import io.dredge.core.access.Permission;
import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.table.Format;
import io.dredge.core.table.Table;
import io.dredge.core.table.TableLoader;
import io.dredge.core.table.TableRef;
import io.dredge.core.table.Writers;
import io.dredge.iceberg.catalog.CoordinatorProtocol.Connect;
import io.dredge.iceberg.catalog.TableBackends;
import io.dredge.service.tables.AllowedLocations;
import io.dredge.store.table.TableDirectory;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Connects a table of any format, once the table model has been able to open it. */
@Component
public record TableConnector(
        TableLoader tables, TableBackends backends, AllowedLocations roots, TableDirectory directory) {
    /** @param readOnlyReason why Dredge will only report its health, if that is so */
    public record Connected(
            String id,
            Format format,
            String location,
            Writers writers,
            @Nullable String version,
            @Nullable String readOnlyReason) {}

    public Connected connect(Caller caller, String name, Format format, String givenLocation, Writers writers) {
        String id = "lake." + name;
        String location = givenLocation.strip().replaceAll("(?<=[^/])/++$", "");
        caller.requireOnTable(Permission.OPERATE, id);
        roots.require(caller, location);
        if (!caller.may(Permission.OPERATE, "lake")) {
            directory.all().stream()
                    .filter(other ->
                            other.dropped() && TableFolder.of(other.location()).overlaps(TableFolder.of(location)))
                    .forEach(other -> caller.requireOnTable(Permission.OPERATE, other.id()));
        }
        TableRef ref = new TableRef(UUID.randomUUID(), id, format, location, writers, true, false);
        Table table = tables.load(ref);
        Connected connected = new Connected(
                id,
                format,
                location,
                writers,
                table.version().orElse(null),
                table.readOnlyReason().orElse(null));
        backends.connect(new Connect(ref.key(), name, format, location, writers));
        return connected;
    }
}
