package io.dredge.iceberg.compaction;

import io.dredge.core.compaction.CandidateFile;
import io.dredge.core.compaction.Compactable;
import io.dredge.core.compaction.Compactable.Committed;
import io.dredge.core.compaction.Compactable.FileScan;
import io.dredge.core.compaction.Compactable.Replacement;
import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.compaction.CompactionPlanner;
import io.dredge.core.compaction.FileGroup;
import io.dredge.core.compaction.RewriteContext;
import io.dredge.core.compaction.RewrittenGroup;
import io.dredge.core.options.JobOptions;
import io.dredge.iceberg.catalog.IcebergContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** One compaction that has written its files, so that a test can act as a writer before it commits. */
final class Compaction {
    final List<Replacement> batch = new ArrayList<>();
    private final StockTable table;
    private final String plan;

    /** Two files are enough, unless the options say otherwise. */
    Compaction(StockTable table, Object... options) {
        this.table = table;
        FileScan fileScan = facet().scanFiles(options(options));
        plan = fileScan.plan();
        for (FileGroup group : new CompactionPlanner(options(options), Instant.now()).plan(fileScan.partitions())) {
            String description = fileScan.describe(group);
            RewrittenGroup rewritten = facet().rewrite(plan, description, workspace());
            rewritten.requireRows(
                    group.files().stream().mapToLong(CandidateFile::rows).sum());
            batch.add(new Replacement(description, rewritten));
        }
    }

    static Compaction run(StockTable table, Object... options) {
        Compaction compaction = new Compaction(table, options);
        compaction.commit();
        return compaction;
    }

    static CompactionOptions options(Object... pairs) {
        Map<String, Object> options = new HashMap<>(Map.of("minInputFiles", 2));
        for (int i = 0; i < pairs.length; i += 2) {
            options.put((String) pairs[i], pairs[i + 1]);
        }
        return CompactionOptions.parse(JobOptions.of(options));
    }

    Committed commit() {
        return commit(table.context(StockTable.STORAGE));
    }

    Committed commit(IcebergContext context) {
        return new IcebergCompaction(context).commit(plan, batch, workspace());
    }

    long sum(ToLongFunction<RewrittenGroup> figure) {
        return batch.stream().map(Replacement::rewritten).mapToLong(figure).sum();
    }

    private Compactable facet() {
        return new IcebergCompaction(table.context(StockTable.STORAGE));
    }

    private RewriteContext workspace() {
        try {
            return new RewriteContext(Files.createTempDirectory(table.folder, "spill"), location -> {});
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
