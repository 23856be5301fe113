package io.dredge.api.audit;

import io.dredge.api.Page;
import io.dredge.core.access.Permission;
import io.dredge.service.events.CommitEvent;
import io.dredge.service.security.Requires;
import io.dredge.store.table.TableDirectory;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Audit")
record CommitLogController(TableDirectory directory, JdbcClient jdbc) {
    /** @param versions those that it added; none for a change of schema, properties or refs */
    record Logged(
            long sequence,
            Instant at,
            String by,
            CommitEvent.Kind kind,
            List<String> versions,
            @Nullable UUID job) {}

    @Operation(summary = "Who committed to a table through the coordinator, newest first. It outlasts expiry")
    @GetMapping("/api/v1/tables/{id}/commits")
    @Requires(Permission.VIEW)
    Page<Logged> commits(@PathVariable String id, @ParameterObject Page.Request page) {
        return page.of(jdbc.sql(
                        "select * from table_change where table_key = ? order by sequence desc limit ? offset ?")
                .params(directory.require(id).key(), page.limit(), page.offset())
                .query((row, number) -> new Logged(
                        row.getLong("sequence"),
                        row.getTimestamp("at").toInstant(),
                        row.getString("author"),
                        CommitEvent.Kind.valueOf(row.getString("kind")),
                        List.of((String[]) row.getArray("added").getArray()),
                        row.getObject("job", UUID.class)))
                .list());
    }
}
