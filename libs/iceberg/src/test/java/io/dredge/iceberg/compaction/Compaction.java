package io.dredge.iceberg.compaction;

import io.dredge.core.compaction.Compactable.Committed;
import io.dredge.core.compaction.Compactable.Replacement;
import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.compaction.RewrittenGroup;
import io.dredge.iceberg.IcebergTable;
import io.dredge.iceberg.catalog.IcebergContext;
import io.dredge.tables.contract.Maintenance;
import io.dredge.tables.contract.Maintenance.PreparedCompaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** One compaction that has written its files, so that a test can act as a writer before it commits. */
final class Compaction {
    final List<Replacement> batch;
    private final StockTable table;
    private final PreparedCompaction prepared;

    /** Two files are enough, unless the options say otherwise. */
    Compaction(StockTable table, Object... options) {
        this.table = table;
        prepared = dredge(() -> table.context(StockTable.STORAGE)).prepareCompaction(byName(options));
        batch = prepared.batch();
    }

    static Compaction run(StockTable table, Object... options) {
        Compaction compaction = new Compaction(table, options);
        compaction.commit();
        return compaction;
    }

    static CompactionOptions options(Object... pairs) {
        return Maintenance.compactionOptions(byName(pairs));
    }

    Committed commit() {
        return commit(table.context(StockTable.STORAGE));
    }

    Committed commit(IcebergContext context) {
        return dredge(() -> context).commit(prepared);
    }

    long sum(ToLongFunction<RewrittenGroup> figure) {
        return batch.stream().map(Replacement::rewritten).mapToLong(figure).sum();
    }

    private Maintenance dredge(Supplier<IcebergContext> context) {
        return new Maintenance(storage -> new IcebergTable(context.get()), StockTable.STORAGE, table.folder);
    }

    private static Map<String, Object> byName(Object... pairs) {
        Map<String, Object> options = new HashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            options.put((String) pairs[i], pairs[i + 1]);
        }
        return options;
    }
}
