package io.dredge.api.connect;

import static java.util.Objects.requireNonNullElse;

import io.dredge.core.access.Caller;
import io.dredge.core.access.Permission;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.Format;
import io.dredge.core.table.Writers;
import io.dredge.service.security.Requires;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Tables")
record DiscoveryController(StorageTableDiscovery discovery) {
    record DiscoveryRequest(
            @Nullable String prefix,
            @Nullable String namespace,
            @Nullable Format format,
            @Nullable Writers writers,
            @Nullable Boolean dryRun) {}

    record Discovered(List<StorageTableDiscovery.Found> items) {}

    @Operation(summary = "Connect every table under a prefix. It can be repeated, to pick up new ones")
    @PostMapping("/api/v1/discoveries")
    @Requires(value = Permission.OPERATE, anywhere = true)
    Discovered discover(@RequestAttribute Caller caller, @RequestBody DiscoveryRequest request) {
        if (request.prefix() == null
                || request.prefix().isBlank()
                || request.namespace() == null
                || !request.namespace().matches("[^.]++(\\.[^.]++)*+")) {
            throw new DredgeException(
                    ErrorCode.INVALID_REQUEST,
                    "A discovery needs a 'prefix', and the 'namespace' that the tables are named in");
        }
        return new Discovered(discovery.run(
                caller,
                request.prefix().strip(),
                request.namespace(),
                request.format(),
                requireNonNullElse(request.writers(), Writers.UNKNOWN),
                Boolean.TRUE.equals(request.dryRun())));
    }
}
