package io.dredge.hudi.state;

import io.dredge.core.cleanup.Locations;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.jspecify.annotations.Nullable;

/**
 * A completed commit.
 *
 * @param files what it wrote, by file name
 * @param replaced the ids of the file groups that it replaced
 * @param checkpoints the keys under which a streaming writer keeps its progress here
 * @param schema the writer's, as Avro's JSON; empty if the commit has none
 * @param firstInstant if Dredge had to write the commit's files again, the instant of its first try
 */
public record CommitSummary(
        WriteOperationType operation,
        Map<String, Written> files,
        Set<String> replaced,
        Set<String> checkpoints,
        String schema,
        boolean byDredge,
        @Nullable String firstInstant) {
    public static final String FIRST_INSTANT = "dredge.first.instant";

    /** @param rows all that a base file holds; in a log file, those that are new */
    public record Written(long rows, long inserts, long updates, long deletes) {}

    static CommitSummary of(HoodieCommitMetadata commit) {
        Map<String, Written> files = new HashMap<>();
        for (HoodieWriteStat stat : commit.getWriteStats()) {
            if (stat.getPath() != null) {
                String name = Locations.name(stat.getPath());
                long rows = HudiFileNames.isLog(name) ? stat.getNumInserts() : stat.getNumWrites();
                files.put(
                        name, new Written(rows, stat.getNumInserts(), stat.getNumUpdateWrites(), stat.getNumDeletes()));
            }
        }
        Set<String> replaced = commit instanceof HoodieReplaceCommitMetadata replacement
                ? replacement.getPartitionToReplaceFileIds().entrySet().stream()
                        .flatMap(partition ->
                                partition.getValue().stream().map(id -> HudiFileSlice.idOf(partition.getKey(), id)))
                        .collect(Collectors.toSet())
                : Set.of();
        Set<String> checkpoints = commit.getExtraMetadata().keySet().stream()
                .filter(key -> key.contains("checkpoint") && !key.contains("reset") && !key.contains("ignore"))
                .collect(Collectors.toSet());
        return new CommitSummary(
                Objects.requireNonNullElse(commit.getOperationType(), WriteOperationType.UNKNOWN),
                files,
                replaced,
                checkpoints,
                Objects.requireNonNullElse(commit.getMetadata(HoodieCommitMetadata.SCHEMA_KEY), "")
                        .intern(),
                commit.getExtraMetadata().containsKey("dredge"),
                commit.getMetadata(FIRST_INSTANT));
    }

    public boolean changesRows() {
        return !Set.of(WriteOperationType.COMPACT, WriteOperationType.LOG_COMPACT, WriteOperationType.CLUSTER)
                .contains(operation);
    }
}
