package io.dredge.worker.manifests;

import io.dredge.core.job.JobType;
import io.dredge.core.manifests.ManifestOptions;
import io.dredge.core.manifests.ManifestPlanner;
import io.dredge.core.manifests.ManifestSummary;
import io.dredge.core.manifests.Reindexable;
import io.dredge.core.table.Table;
import io.dredge.worker.job.CommitCounts;
import io.dredge.worker.job.JobContext;
import io.dredge.worker.job.SimpleJob;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Component;

/** Joins small manifests. */
@Component
class RewriteManifestsJob implements SimpleJob {
    @Override
    public String type() {
        return JobType.REWRITE_MANIFESTS.id();
    }

    @Override
    public Map<String, Object> preview(JobContext job) {
        ManifestOptions options = ManifestOptions.parse(job.options());
        Reindexable index = job.table().manifests();
        ManifestPlanner planner = new ManifestPlanner(options, index.targetBytes());
        List<List<ManifestSummary>> groups = planner.plan(index.list());
        return Map.copyOf(
                counts(groups, groups.stream().mapToLong(planner::expected).sum()));
    }

    @Override
    public Map<String, Object> run(JobContext job) {
        ManifestOptions options = ManifestOptions.parse(job.options());
        Table table = job.table();
        table.requireWritable();
        Reindexable index = table.manifests();
        List<List<ManifestSummary>> groups = new ManifestPlanner(options, index.targetBytes()).plan(index.list());
        CommitCounts journal = new CommitCounts(job, table);
        int written = groups.isEmpty()
                ? 0
                : index.rewrite(groups, (commit, manifests) -> journal.committing(commit, counts(groups, manifests)));
        return journal.plus(counts(groups, written));
    }

    private static Map<String, Long> counts(List<List<ManifestSummary>> groups, long written) {
        List<ManifestSummary> joined = groups.stream().flatMap(List::stream).toList();
        long entries = joined.stream().mapToLong(ManifestSummary::entries).sum();
        return Map.of("manifestsRewritten", (long) joined.size(), "manifestsWritten", written, "entries", entries);
    }
}
