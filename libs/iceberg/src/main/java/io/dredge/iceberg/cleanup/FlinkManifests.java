package io.dredge.iceberg.cleanup;

import io.dredge.core.cleanup.Locations;
import io.dredge.iceberg.manifests.ListedManifest;
import io.dredge.storage.StoredFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Flink writes a manifest at each checkpoint and commits it later. Until then only the checkpoint names it. */
final class FlinkManifests {
    static final String LOCATION_PROPERTY = "flink.manifests.location";

    // Job, operator (not in old releases), subtask, attempt, checkpoint, count, and in the dynamic sink a suffix.
    private static final Pattern NAME =
            Pattern.compile("(\\p{XDigit}{32}(?:-.+?)?)-\\d{5,}-\\d+-(\\d{1,18})\\d*-\\d{5,}(?:-.+)?\\.avro");

    private FlinkManifests() {}

    /** Those of {@code files} that belong to a checkpoint which the table does not show as committed. */
    static List<ListedManifest> pending(TableMetadata metadata, List<StoredFile> files) {
        Map<String, Long> committed = new HashMap<>();
        for (Snapshot snapshot : metadata.snapshots()) {
            Map<String, String> summary = VersionGraphReader.summary(snapshot);
            String checkpoint = summary.get(VersionGraphReader.FLINK_CHECKPOINT);
            if (checkpoint != null && checkpoint.matches("\\d{1,18}")) {
                String operator = summary.get(VersionGraphReader.FLINK_OPERATOR);
                String writer = summary.get(VersionGraphReader.FLINK_JOB) + (operator == null ? "" : "-" + operator);
                committed.merge(writer, Long.valueOf(checkpoint), Math::max);
            }
        }
        return files.stream()
                .filter(file -> {
                    Matcher name = NAME.matcher(Locations.name(file.location()));
                    return name.matches() && Long.parseLong(name.group(2)) > committed.getOrDefault(name.group(1), -1L);
                })
                .map(file -> ListedManifest.at(file.location(), file.size()))
                .toList();
    }
}
