package io.dredge.api.history;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.dredge.api.RequestedTableLoader;
import io.dredge.api.jobs.TableChanges;
import io.dredge.core.access.Permission;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.history.Version;
import io.dredge.core.job.RollbackRequest;
import io.dredge.core.table.Table;
import io.dredge.core.table.VersionTimeline;
import io.dredge.service.security.Requires;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/tables/{id}")
@Tag(name = "History")
@Requires(Permission.OPERATE)
record RollbackController(RequestedTableLoader tables, TableChanges changes) {
    record Rollback(@Nullable String version, @Nullable String time, boolean dryRun) {}

    /** @param version what is current now; in a dry run, the target */
    record RolledBack(
            String id,
            String version,
            String previousVersion,
            boolean dryRun,
            @JsonUnwrapped VersionTimeline.Difference difference) {}

    /** @param version the newest compaction if null */
    record Undo(@Nullable String version, boolean dryRun) {}

    record Undone(String id, Version undone, @Nullable String version, boolean dryRun) {}

    @Operation(summary = "Make an earlier version of the main branch the current one")
    @PostMapping("/rollback")
    RolledBack rollBack(@PathVariable String id, @RequestBody Rollback request) {
        if ((request.version() == null) == (request.time() == null)) {
            throw new DredgeException(ErrorCode.INVALID_REQUEST, "A rollback needs either a 'version' or a 'time'");
        }
        RollbackRequest.Result result = run(id, false, request.version(), request.time(), request.dryRun());
        RollbackRequest.Resolved change = result.change();
        return new RolledBack(
                id,
                Objects.requireNonNullElse(result.version(), change.target().version()),
                change.previousVersion(),
                request.dryRun(),
                Objects.requireNonNull(change.difference()));
    }

    @Operation(summary = "Undo a compaction, keeping the rows appended since")
    @PostMapping("/undo")
    Undone undo(@PathVariable String id, @RequestBody Undo request) {
        RollbackRequest.Result result = run(id, true, request.version(), null, request.dryRun());
        return new Undone(id, result.change().target(), result.version(), request.dryRun());
    }

    private RollbackRequest.Result run(
            String id, boolean undo, @Nullable String version, @Nullable String time, boolean dryRun) {
        Table table = tables.toChange(id);
        RollbackRequest request =
                new RollbackRequest(undo, version, time, table.version().orElse(null));
        return dryRun ? request.dryRun(table) : changes.rollBack(table, request);
    }
}
