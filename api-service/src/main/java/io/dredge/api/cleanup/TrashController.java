package io.dredge.api.cleanup;

import io.dredge.api.RequestedTableLoader;
import io.dredge.api.jobs.JobController;
import io.dredge.api.jobs.JobController.JobRequest;
import io.dredge.core.access.Permission;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.job.JobType;
import io.dredge.service.cleanup.TrashContents;
import io.dredge.service.security.Requires;
import io.dredge.store.job.JobView;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/tables/{id}/trash")
@Tag(name = "Trash")
record TrashController(RequestedTableLoader tables, TrashContents contents, JobController jobs) {
    private static final int LARGEST_PAGE = 1_000;

    /** @param location where the file lay */
    record TrashedFile(String location, long bytes, UUID job, Instant until) {}

    /**
     * @param files how many the whole trash holds
     * @param next the {@code after} of the next page, if there is one
     */
    record TrashPage(
            long files,
            long bytes,
            List<TrashedFile> items,
            @Nullable String next) {}

    record TrashRestore(@Nullable String job, @Nullable List<String> files, boolean dryRun) {}

    @Operation(summary = "The orphans in a table's trash, those that go soonest first")
    @GetMapping
    @Requires(Permission.OPERATE)
    TrashPage list(
            @PathVariable String id,
            @RequestParam(defaultValue = "") String after,
            @RequestParam(defaultValue = "100") int size) {
        if (size < 1 || size > LARGEST_PAGE) {
            throw new DredgeException(ErrorCode.INVALID_REQUEST, "'size' is from 1 to " + LARGEST_PAGE);
        }
        LongSummaryStatistics all = new LongSummaryStatistics();
        // By their places in the trash. One more than a page tells whether another page follows.
        NavigableMap<String, TrashedFile> page = new TreeMap<>();
        contents.forEach(tables.toRead(id).cleanup().layout(), (entry, bytes) -> {
            all.accept(bytes);
            if (entry.location().compareTo(after) > 0) {
                page.put(entry.location(), new TrashedFile(entry.original(), bytes, entry.job(), entry.until()));
            }
            if (page.size() > size + 1) {
                page.pollLastEntry();
            }
        });
        String next = page.size() > size ? page.lowerKey(page.lastKey()) : null;
        return new TrashPage(
                all.getCount(), all.getSum(), page.values().stream().limit(size).toList(), next);
    }

    @Operation(summary = "Put the whole trash back, or one job's files, or named files")
    @PostMapping("/restore")
    @Requires(Permission.OPERATE)
    @ResponseStatus(HttpStatus.ACCEPTED)
    ResponseEntity<JobView> restore(
            @PathVariable String id, @RequestBody(required = false) @Nullable TrashRestore body) {
        TrashRestore request = body == null ? new TrashRestore(null, null, false) : body;
        Map<String, Object> options = new HashMap<>();
        options.put("job", request.job());
        options.put("files", request.files());
        return jobs.request(id, new JobRequest(JobType.RESTORE_TRASH.id(), options, request.dryRun()));
    }
}
