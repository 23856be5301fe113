package io.dredge.api.history;

import io.dredge.core.access.Permission;
import io.dredge.platform.security.Requires;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.Table;
import io.dredge.core.table.Tables;
import io.dredge.platform.tables.TableDirectory;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Tables")
class RollbackController {
    record Rollback(@Nullable String version) {}

    record RolledBack(String id, String version, @Nullable String previousVersion) {}

    private final TableDirectory directory;
    private final Tables tables;

    RollbackController(TableDirectory directory, Tables tables) {
        this.directory = directory;
        this.tables = tables;
    }

    @Operation(summary = "Make an earlier version of the main branch the current one")
    @PostMapping("/api/v1/tables/{id}/rollback")
    @Requires(Permission.OPERATE)
    RolledBack rollBack(@PathVariable String id, @RequestBody Rollback request) {
        Table table = tables.load(directory.require(id));
        if (request.version() == null) {
            throw new DredgeException(ErrorCode.INVALID_REQUEST, "A rollback needs a 'version'");
        }
        String previous = table.version().orElse(null);
        table.rollBackTo(request.version());
        return new RolledBack(id, request.version(), previous);
    }
}
