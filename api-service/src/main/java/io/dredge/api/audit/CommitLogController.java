package io.dredge.api.audit;

import io.dredge.api.Page;
import io.dredge.core.access.Permission;
import io.dredge.service.security.Requires;
import io.dredge.store.commit.CommitLog;
import io.dredge.store.table.TableDirectory;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Audit")
record CommitLogController(TableDirectory directory, CommitLog log) {

    @Operation(summary = "Who committed to a table through the coordinator, newest first. It outlasts expiry")
    @GetMapping("/api/v1/tables/{id}/commits")
    @Requires(Permission.VIEW)
    Page<CommitLog.Logged> commits(@PathVariable String id, @ParameterObject Page.Request page) {
        return page.of(log.newest(directory.require(id).key(), page.limit(), page.offset()));
    }
}
