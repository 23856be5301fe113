package io.dredge.iceberg.erasure;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.dredge.iceberg.manifests.ManifestEntry;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.ContentFile;

/** How the edit of one manifest changes the counts in the summaries of the snapshots that list it. */
final class SnapshotSummaryChanges {
    private final Map<String, Long> live = new HashMap<>();
    private final Map<Long, Map<String, Long>> bySnapshot = new HashMap<>();

    /** @param sign -1 for an entry as it was, and 1 for what it has become */
    void count(ManifestEntry entry, int sign) {
        ContentFile<?> file = entry.file();
        IcebergReferencedFile.Span vector = IcebergReferencedFile.Span.of(file);
        Map<String, Long> amounts =
                new HashMap<>(Map.of("files-size", vector == null ? file.fileSizeInBytes() : vector.length()));
        amounts.putAll(
                switch (file.content()) {
                    case DATA -> Map.of("records", file.recordCount());
                    case POSITION_DELETES ->
                        Map.of(
                                "position-deletes",
                                file.recordCount(),
                                "delete-files",
                                1L,
                                vector == null ? "position-delete-files" : "dvs",
                                1L);
                    default ->
                        Map.of("equality-deletes", file.recordCount(), "delete-files", 1L, "equality-delete-files", 1L);
                });
        Map<String, Long> own = bySnapshot.computeIfAbsent(entry.snapshotId(), first -> new HashMap<>());
        amounts.forEach((name, amount) -> {
            if (entry.isLive()) {
                live.merge("total-" + name, sign * amount, Long::sum);
            }
            if (entry.status() != ManifestEntry.Status.EXISTING) {
                String change = entry.isLive() ? "added-" : name.equals("records") ? "deleted-" : "removed-";
                own.merge(change + name, sign * amount, Long::sum);
            }
        });
    }

    void applyTo(ObjectNode summary, long snapshotId) {
        Map<String, Long> changes = new HashMap<>(live);
        changes.putAll(bySnapshot.getOrDefault(snapshotId, Map.of()));
        changes.forEach((name, change) -> {
            if (summary.has(name)) {
                summary.put(name, Long.toString(Math.max(0, summary.get(name).asLong() + change)));
            }
        });
    }
}
