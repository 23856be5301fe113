package io.dredge.worker.compaction;

import java.util.Collection;
import java.util.concurrent.ConcurrentHashMap;

/** What a job's commits did beyond what its stored groups say. A restart may lose it, which harms no table. */
final class Ledger {
    private final Collection<String> spareFiles = ConcurrentHashMap.newKeySet();
    private Totals totals = Totals.NONE;

    /** Files that go at the job's end, unless the table names them. */
    Collection<String> spareFiles() {
        return spareFiles;
    }

    synchronized void add(Totals more) {
        totals = totals.plus(more);
    }

    synchronized Totals totals() {
        return totals;
    }
}
