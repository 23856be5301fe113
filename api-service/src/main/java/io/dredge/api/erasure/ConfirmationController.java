package io.dredge.api.erasure;

import io.dredge.core.access.Caller;
import io.dredge.core.access.Permission;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.service.security.Requires;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** A privacy officer's answers to what a blocked request asks. */
@RestController
@RequestMapping("/api/v1")
@Tag(name = "Erasure")
@Requires(Permission.ERASE)
record ConfirmationController(ErasureRequestService erasures, ErasureViews views) {

    /**
     * @param destroy ids from the request's {@code files}: their writers are dead, or they are not needed
     * @param keep ids of files that are not the table's own, and stay with the person in them
     */
    record FileAnswer(
            @Nullable List<String> destroy, @Nullable List<String> keep) {}

    @Operation(summary = "Go ahead with an erasure that may take other people's rows")
    @PostMapping("/erasures/{id}/confirm")
    ErasureView confirm(@RequestAttribute Caller caller, @PathVariable String id) {
        erasures.confirm(caller, views.require(id).id());
        return views.require(id);
    }

    @Operation(summary = "Destroy or keep files that an erasure waits for")
    @PostMapping("/erasures/{id}/confirm-files")
    ErasureView confirmFiles(@RequestAttribute Caller caller, @PathVariable String id, @RequestBody FileAnswer answer) {
        List<String> destroy = Objects.requireNonNullElse(answer.destroy(), List.of());
        List<String> keep = Objects.requireNonNullElse(answer.keep(), List.of());
        if (destroy.isEmpty() && keep.isEmpty()) {
            throw new DredgeException(
                    ErrorCode.INVALID_REQUEST, "Give 'destroy' or 'keep', with ids from the erasure's 'files'");
        }
        erasures.answer(caller, views.require(id), destroy, keep);
        return views.require(id);
    }

    @Operation(summary = "Go ahead with an erasure, without the linked identities that other people share")
    @PostMapping("/erasures/{id}/skip-shared-links")
    ErasureView skip(@RequestAttribute Caller caller, @PathVariable String id) {
        erasures.skipSharedLinks(caller, views.require(id).id());
        return views.require(id);
    }
}
