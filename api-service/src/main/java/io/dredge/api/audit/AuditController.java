package io.dredge.api.audit;

import io.dredge.api.Page;
import io.dredge.core.access.Permission;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.service.security.Requires;
import io.dredge.store.audit.AuditEntry;
import io.dredge.store.audit.AuditTrail;
import io.dredge.store.commit.CommitLog;
import io.dredge.store.table.TableDirectory;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1")
@Tag(name = "Audit")
@Requires(Permission.ADMINISTER)
record AuditController(AuditTrail trail, TableDirectory directory, CommitLog log) {

    @Operation(summary = "The audit trail, newest first")
    @GetMapping("/audit")
    Page<AuditEntry> entries(
            @RequestParam(required = false) @Nullable String subject, @ParameterObject Page.Request page) {
        return page.of(trail.newest(subject, page.limit(), page.offset()));
    }

    @Operation(summary = "Check the whole hash chain, and that it holds an entry noted earlier")
    @GetMapping("/audit/verification")
    AuditTrail.Verification verify(
            @RequestParam(required = false) @Nullable Long sequence,
            @RequestParam(required = false) @Nullable String hash) {
        if ((sequence == null) != (hash == null) || (sequence != null && sequence < 1)) {
            throw new DredgeException(
                    ErrorCode.INVALID_REQUEST, "Give an entry's 'sequence', from 1, and its 'hash', or neither");
        }
        return trail.verify(sequence == null || hash == null ? null : new AuditEntry.Link(sequence, hash));
    }

    @Operation(summary = "Who committed to a table through the coordinator, newest first. It outlasts expiry")
    @GetMapping("/tables/{id}/commits")
    @Requires(Permission.VIEW)
    Page<CommitLog.Logged> commits(@PathVariable String id, @ParameterObject Page.Request page) {
        return page.of(log.newest(directory.require(id).key(), page.limit(), page.offset()));
    }
}
