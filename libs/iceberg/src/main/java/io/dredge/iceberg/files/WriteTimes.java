package io.dredge.iceberg.files;

import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** When files were written, as far as the table's snapshots still tell. An unknown time is the epoch. */
public final class WriteTimes {
    private final TableMetadata table;
    private final NavigableMap<Long, Instant> bySequence = new TreeMap<>();

    public WriteTimes(TableMetadata table) {
        this.table = table;
        table.snapshots().forEach(snapshot -> bySequence.put(snapshot.sequenceNumber(), timeOf(snapshot)));
    }

    public Instant ofSequence(long sequence) {
        Map.Entry<Long, Instant> kept = sequence == 0 ? null : bySequence.floorEntry(sequence);
        return kept == null ? Instant.EPOCH : kept.getValue();
    }

    /** Format version 1 has no sequence numbers, so there a file is as old as the snapshot of its manifest. */
    public Instant ofSnapshot(@Nullable Long id) {
        Snapshot snapshot = id == null ? null : table.snapshot(id);
        return snapshot == null ? Instant.EPOCH : timeOf(snapshot);
    }

    private static Instant timeOf(Snapshot snapshot) {
        return Instant.ofEpochMilli(snapshot.timestampMillis());
    }
}
