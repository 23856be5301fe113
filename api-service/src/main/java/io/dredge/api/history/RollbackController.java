package io.dredge.api.history;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.dredge.api.RequestedTableLoader;
import io.dredge.core.access.Permission;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.history.Version;
import io.dredge.core.table.Table;
import io.dredge.core.table.VersionTimeline;
import io.dredge.service.security.Requires;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Objects;
import java.util.function.Function;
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
class RollbackController {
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

    private final RequestedTableLoader tables;
    private final RollbackLock lock;

    RollbackController(RequestedTableLoader tables, RollbackLock lock) {
        this.tables = tables;
        this.lock = lock;
    }

    @Operation(summary = "Make an earlier version of the main branch the current one")
    @PostMapping("/rollback")
    RolledBack rollBack(@PathVariable String id, @RequestBody Rollback request) {
        if ((request.version() == null) == (request.time() == null)) {
            throw new DredgeException(ErrorCode.INVALID_REQUEST, "A rollback needs either a 'version' or a 'time'");
        }
        return changing(id, request.dryRun(), table -> rollBack(id, table, request));
    }

    private RolledBack rollBack(String id, Table table, Rollback request) {
        VersionTimeline timeline = new VersionTimeline(table);
        Version target = request.version() != null
                ? timeline.resolve(request.version())
                : timeline.asOf(Objects.requireNonNull(request.time()));
        Version previous = timeline.resolve(VersionTimeline.CURRENT);
        VersionTimeline.Difference difference = timeline.difference(previous, target);
        table.history().rollBackTo(target.version(), request.dryRun());
        String current = request.dryRun()
                ? target.version()
                : tables.toRead(id).version().orElseThrow();
        return new RolledBack(id, current, previous.version(), request.dryRun(), difference);
    }

    @Operation(summary = "Undo a compaction, keeping the rows appended since")
    @PostMapping("/undo")
    Undone undo(@PathVariable String id, @RequestBody Undo request) {
        return changing(id, request.dryRun(), table -> undo(id, table, request));
    }

    private Undone undo(String id, Table table, Undo request) {
        VersionTimeline timeline = new VersionTimeline(table);
        Version compaction = request.version() != null
                ? timeline.resolve(request.version())
                : timeline.lineage(timeline.resolve(VersionTimeline.CURRENT))
                        .filter(Version::compacts)
                        .findFirst()
                        .orElseThrow(() -> new DredgeException(
                                ErrorCode.VERSION_NOT_FOUND, "The retained history of " + id + " has no compaction"));
        if (!compaction.compacts()) {
            throw new DredgeException(
                    ErrorCode.INVALID_REQUEST, "Version " + compaction.version() + " is not a compaction");
        }
        table.history().undo(compaction.version(), request.dryRun());
        return new Undone(
                id,
                compaction,
                request.dryRun() ? null : tables.toRead(id).version().orElseThrow(),
                request.dryRun());
    }

    /** The table is loaded again once it is held, since the job that it waited for may have expired versions. */
    private <T> T changing(String id, boolean dryRun, Function<Table, T> change) {
        Table table = tables.toChange(id);
        return dryRun
                ? change.apply(table)
                : lock.holding(
                        table.ref(), fence -> change.apply(tables.tables().load(table.ref(), fence)));
    }
}
