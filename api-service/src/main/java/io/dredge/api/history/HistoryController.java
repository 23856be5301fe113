package io.dredge.api.history;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.dredge.api.Page;
import io.dredge.api.RequestedTableLoader;
import io.dredge.core.access.Permission;
import io.dredge.core.history.FileChange;
import io.dredge.core.history.PreviewQuery;
import io.dredge.core.history.Shape;
import io.dredge.core.history.Version;
import io.dredge.core.history.VersionFile;
import io.dredge.core.table.Table;
import io.dredge.core.table.VersionTimeline;
import io.dredge.service.security.Requires;
import io.dredge.store.commit.CommitLog;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/tables/{id}")
@Tag(name = "History", description = "`at` is `current`, a version, a tag, a branch, or a time with a zone.")
@Requires(Permission.VIEW)
public record HistoryController(RequestedTableLoader tables, CommitLog commits) {
    private static final int USUAL_ROWS = 100;

    /** @param by whose token made the commit, if it went through the coordinator */
    public record Commit(
            @JsonUnwrapped Version commit, @Nullable String by) {}

    record State(
            @JsonUnwrapped Version commit, @JsonUnwrapped Shape shape) {}

    record CommitFiles(@JsonUnwrapped Version commit, List<VersionFile> added, List<VersionFile> removed) {}

    /** @param next the {@code from} of the next call */
    record Changes(List<CommitFiles> items, String next, boolean more) {}

    record PreviewRequest(
            @Nullable String at,
            @Nullable List<String> columns,
            @Nullable String where,
            @Nullable Integer limit) {}

    record Previewed(String version, @JsonUnwrapped PreviewQuery.Rows rows) {}

    @Operation(summary = "A version and those before it, newest first, with who changed what")
    @GetMapping("/versions")
    public Page<Commit> history(
            @PathVariable String id,
            @RequestParam(defaultValue = VersionTimeline.CURRENT) String at,
            @ParameterObject Page.Request page) {
        Table table = tables.toRead(id);
        if (at.equals(VersionTimeline.CURRENT) && table.version().isEmpty()) {
            return page.of(List.of());
        }
        VersionTimeline timeline = new VersionTimeline(table);
        List<Version> versions =
                page.cut(timeline.lineage(timeline.resolve(at))).items();
        Map<String, String> by = commits.authors(table.ref().key(), versions);
        return page.of(versions.stream()
                .map(version -> new Commit(version, by.get(version.version())))
                .toList());
    }

    @Operation(summary = "A version's schema, partitioning and sort order")
    @GetMapping("/versions/{at}")
    State state(@PathVariable String id, @PathVariable String at) {
        Table table = tables.toRead(id);
        Version version = new VersionTimeline(table).resolve(at);
        return new State(version, table.history().shape(version.version()));
    }

    @Operation(summary = "A version's partitions")
    @GetMapping("/versions/{at}/partitions")
    Page<VersionTimeline.Partition> partitions(
            @PathVariable String id, @PathVariable String at, @ParameterObject Page.Request page) {
        VersionTimeline timeline = new VersionTimeline(tables.toRead(id));
        return page.cut(timeline.partitions(timeline.resolve(at)).stream());
    }

    @Operation(summary = "A version's data and delete files")
    @GetMapping("/versions/{at}/files")
    Page<VersionFile> files(@PathVariable String id, @PathVariable String at, @ParameterObject Page.Request page) {
        VersionTimeline timeline = new VersionTimeline(tables.toRead(id));
        return page.of(timeline.files(timeline.resolve(at), page.offset(), page.limit()));
    }

    @Operation(summary = "The commits after one version and up to another, oldest first, with their files")
    @GetMapping("/changes")
    Changes changes(
            @PathVariable String id,
            @RequestParam String from,
            @RequestParam(defaultValue = VersionTimeline.CURRENT) String to,
            @RequestParam(required = false) @Nullable Integer size) {
        Table table = tables.toRead(id);
        VersionTimeline timeline = new VersionTimeline(table);
        String start = from.matches("-?\\d+") ? from : timeline.resolve(from).version();
        List<Version> all = timeline.between(start, timeline.resolve(to));
        List<CommitFiles> items = all.stream()
                .limit(new Page.Request(0, size).limit())
                .map(commit -> commitFiles(commit, table.history().changes(commit.version())))
                .toList();
        return new Changes(
                items,
                items.isEmpty() ? start : items.get(items.size() - 1).commit().version(),
                items.size() < all.size());
    }

    /** A POST, so that the values in a filter reach no proxy's log. */
    @Operation(summary = "A few rows as of a version or a time")
    @PostMapping("/preview")
    @Requires(Permission.READ_ROWS)
    Previewed preview(@PathVariable String id, @RequestBody PreviewRequest request) {
        PreviewQuery preview = new PreviewQuery(
                Objects.requireNonNullElse(request.columns(), List.of()),
                request.where(),
                Objects.requireNonNullElse(request.limit(), USUAL_ROWS));
        Table table = tables.toRead(id);
        String version = new VersionTimeline(table)
                .resolve(Objects.requireNonNullElse(request.at(), VersionTimeline.CURRENT))
                .version();
        return new Previewed(version, table.history().preview(version, preview));
    }

    private static CommitFiles commitFiles(Version commit, List<FileChange> files) {
        return new CommitFiles(
                commit,
                files.stream().filter(FileChange::added).map(FileChange::file).toList(),
                files.stream()
                        .filter(file -> !file.added())
                        .map(FileChange::file)
                        .toList());
    }
}
