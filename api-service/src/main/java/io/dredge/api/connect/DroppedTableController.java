package io.dredge.api.connect;

import io.dredge.core.access.Caller;
import io.dredge.core.access.Permission;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.TableRef;
import io.dredge.iceberg.catalog.TableBackends;
import io.dredge.service.security.Requires;
import io.dredge.store.table.TableDirectory;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/dropped-tables")
@Tag(name = "Tables")
record DroppedTableController(TableDirectory directory, TableBackends backends) {

    record DroppedTableList(List<TableDirectory.DroppedTable> items) {}

    /** @param name a new {@code namespace.table}, where the old one is taken */
    record Undrop(@Nullable String name) {}

    record Undropped(String id) {}

    @Operation(summary = "The dropped tables that can still be restored, the latest first")
    @GetMapping
    @Requires(value = Permission.VIEW, anywhere = true)
    DroppedTableList list(@RequestAttribute Caller caller) {
        return new DroppedTableList(directory.restorable(caller));
    }

    @Operation(summary = "Undo a drop")
    @PostMapping("/{key}/restore")
    @Requires(value = Permission.OPERATE, anywhere = true)
    Undropped restore(
            @RequestAttribute Caller caller,
            @PathVariable UUID key,
            @RequestBody(required = false) @Nullable Undrop request) {
        String name = request == null ? null : request.name();
        caller.requireOnTable(Permission.OPERATE, find(key).id());
        if (name != null) {
            caller.requireOnTable(Permission.OPERATE, "lake." + name);
        }
        backends.restore(key, name);
        return new Undropped(find(key).id());
    }

    private TableRef find(UUID key) {
        return directory
                .find(key)
                .orElseThrow(() ->
                        new DredgeException(ErrorCode.TABLE_NOT_FOUND, "There is no dropped table with key " + key));
    }
}
