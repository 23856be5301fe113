package io.dredge.worker.cleanup;

import io.dredge.core.cleanup.FileKind;
import io.dredge.core.cleanup.TableFile;
import io.dredge.store.cleanup.DeletionProgress;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts the files that a dry run would remove. It reports them under the same names as a real run. */
final class DryRunCounts {
    private static final int MOST_NAMED = 1_000;

    private final Map<FileKind, Long> files = new EnumMap<>(FileKind.class);
    private final List<String> named = new ArrayList<>();
    private long bytes;

    void add(TableFile file) {
        files.merge(file.kind(), 1L, Long::sum);
        bytes += file.bytes();
        if (named.size() < MOST_NAMED) {
            named.add(file.location());
        }
    }

    Map<String, Object> report() {
        Map<String, Object> report = report(files, bytes);
        report.put("locations", named.stream().sorted().toList());
        return report;
    }

    static Map<String, Object> report(DeletionProgress deletions) {
        Map<String, Object> report = report(deletions.removed(), deletions.removedBytes());
        report.put("filesNeededAgain", deletions.reachable());
        return report;
    }

    private static Map<String, Object> report(Map<FileKind, Long> files, long bytes) {
        Map<String, Long> byKind = new LinkedHashMap<>();
        files.forEach((kind, count) -> byKind.merge(name(kind), count, Long::sum));
        Map<String, Object> report = new LinkedHashMap<>();
        report.put(
                "filesRemoved",
                files.values().stream().mapToLong(Long::longValue).sum());
        report.put("bytesRemoved", bytes);
        report.put("filesByKind", byKind);
        return report;
    }

    private static String name(FileKind kind) {
        return switch (kind) {
            case DATA -> "data";
            case DELETES -> "deletes";
            case MANIFEST -> "manifests";
            case MANIFEST_LIST -> "manifestLists";
            case STATISTICS -> "statistics";
            case METADATA, OLD_METADATA -> "metadata";
            case OTHER -> "other";
        };
    }
}
