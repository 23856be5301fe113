package io.dredge.api.connect;

import io.dredge.core.access.Caller;
import io.dredge.core.access.Permission;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.Format;
import io.dredge.core.table.Writers;
import io.dredge.iceberg.catalog.TableBackends;
import io.dredge.service.security.Requires;
import io.dredge.store.table.TableDirectory;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1")
@Tag(name = "Tables")
record ConnectController(
        TableConnector connector, StorageTableDiscovery discovery, TableDirectory directory, TableBackends backends) {
    record ConnectRequest(
            @Nullable String name,
            @Nullable Format format,
            @Nullable String location,
            @Nullable Writers writers) {}

    record DiscoveryRequest(
            @Nullable String prefix,
            @Nullable String namespace,
            @Nullable Format format,
            @Nullable Writers writers,
            @Nullable Boolean dryRun) {}

    record Discovered(List<StorageTableDiscovery.Found> items) {}

    @Operation(summary = "Connect an existing table by its location")
    @PostMapping("/tables")
    @ResponseStatus(HttpStatus.CREATED)
    @Requires(value = Permission.OPERATE, anywhere = true)
    TableConnector.Connected connect(@RequestAttribute Caller caller, @RequestBody ConnectRequest request) {
        if (request.name() == null || request.format() == null || request.location() == null) {
            throw new DredgeException(ErrorCode.INVALID_REQUEST, "A table needs a 'name', a 'format' and a 'location'");
        }
        return connector.connect(
                caller,
                request.name(),
                request.format(),
                request.location(),
                Objects.requireNonNullElse(request.writers(), Writers.UNKNOWN));
    }

    @Operation(summary = "Connect every table under a prefix. It can be repeated, to pick up new ones")
    @PostMapping("/discoveries")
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
                Objects.requireNonNullElse(request.writers(), Writers.UNKNOWN),
                Boolean.TRUE.equals(request.dryRun())));
    }

    @Operation(summary = "Stop managing a table that was connected by location. Its files stay")
    @DeleteMapping("/tables/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Requires(Permission.OPERATE)
    void disconnect(@PathVariable String id) {
        backends.forget(directory.require(id).key(), null);
    }
}
