package io.dredge.api.connect;

import static java.util.Objects.requireNonNullElse;

import io.dredge.core.access.Caller;
import io.dredge.core.access.Permission;
import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.error.DredgeException;
import io.dredge.core.table.Format;
import io.dredge.core.table.Writers;
import io.dredge.service.tables.AllowedLocations;
import io.dredge.store.table.TableDirectory;
import io.dredge.tables.FormatAdapters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Connects the tables that lie under a prefix, each under the name of its folder. */
@Component
record StorageTableDiscovery(
        FormatAdapters adapters, TableConnector connector, AllowedLocations roots, TableDirectory directory) {
    private static final int MOST_TABLES = 10_000;

    enum Status {
        CONNECTED,
        WOULD_CONNECT,
        ALREADY_CONNECTED,
        FAILED
    }

    /** @param detail why it failed, or why Dredge will only report its health */
    record Found(
            String id,
            Format format,
            String location,
            Status status,
            @Nullable String detail) {}

    /** One table that cannot be connected does not stop the others. */
    List<Found> run(
            Caller caller, String prefix, String namespace, @Nullable Format only, Writers writers, boolean dryRun) {
        caller.require(Permission.OPERATE, "lake." + namespace);
        roots.require(caller, prefix);
        String root = TableFolder.of(prefix).path();
        Map<String, String> known = new HashMap<>();
        directory.all().stream()
                .filter(table -> !table.dropped())
                .forEach(table -> known.put(TableFolder.of(table.location()).path(), table.id()));
        List<Found> found = new ArrayList<>();
        adapters.discover(root, MOST_TABLES).forEach((location, format) -> {
            if (only != null && only != format) {
                return;
            }
            String name = namespace + "." + nameOf(root, location);
            String id = known.get(location);
            if (id != null || dryRun) {
                found.add(new Found(
                        requireNonNullElse(id, "lake." + name),
                        format,
                        location,
                        id == null ? Status.WOULD_CONNECT : Status.ALREADY_CONNECTED,
                        null));
            } else {
                found.add(connect(caller, name, format, location, writers));
            }
        });
        return found;
    }

    private Found connect(Caller caller, String name, Format format, String location, Writers writers) {
        try {
            TableConnector.Connected table = connector.connect(caller, name, format, location, writers);
            return new Found(table.id(), format, location, Status.CONNECTED, table.readOnlyReason());
        } catch (DredgeException e) {
            return new Found("lake." + name, format, location, Status.FAILED, e.getMessage());
        }
    }

    /** {@code sales.db/orders} below the prefix becomes {@code sales_db_orders}. */
    private static String nameOf(String root, String location) {
        return (location.equals(root) ? Locations.name(root) : location.substring(root.length() + 1))
                .replaceAll("[^\\p{L}\\p{N}_-]", "_");
    }
}
