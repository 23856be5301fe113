package io.dredge.delta.compaction;

import static java.util.Objects.requireNonNullElse;

import io.dredge.core.compaction.CandidateFile;
import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.compaction.CompactionPartition;
import io.dredge.delta.actions.FileAction;
import io.dredge.delta.log.DeltaSnapshot;
import io.dredge.delta.schema.DeltaSchema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sorts a table's live files into partitions, as the planner and health see them. */
public final class DeltaPartitions {
    /** On the files that a compaction wrote. */
    static final String ARRANGED = "dredge.arranged";

    private final DeltaSchema schema;
    private final String signature;
    private final Map<List<@Nullable String>, Part> parts = new LinkedHashMap<>();
    private int count;

    private static final class Part {
        final String name;
        final List<CandidateFile> files = new ArrayList<>();
        long lastWritten;

        Part(String name) {
            this.name = name;
        }
    }

    public DeltaPartitions(DeltaSnapshot table, CompactionOptions options, DeltaRowOrdering ordering) {
        schema = table.schema();
        signature = ordering.signature(options);
    }

    /** Numbers files in the order in which they come. */
    public void add(FileAction file) {
        Part part = parts.computeIfAbsent(schema.partitionKey(file), key -> new Part(schema.partitionName(file)));
        String arranged = file.tag(ARRANGED);
        if (arranged == null) {
            part.lastWritten = Math.max(part.lastWritten, requireNonNullElse(file.modificationTime(), 0L));
        }
        part.files.add(new CandidateFile(
                count++,
                file.bytes(),
                file.rows().orElse(0),
                file.deletedRows(),
                file.deletionVector() == null ? 0 : 1,
                signature.equals(arranged)));
    }

    /** By {@link DeltaSchema#partitionKey}. */
    public Map<List<@Nullable String>, CompactionPartition> build() {
        Map<List<@Nullable String>, CompactionPartition> built = new LinkedHashMap<>();
        parts.forEach((key, part) -> built.put(
                key, new CompactionPartition(part.name, false, Instant.ofEpochMilli(part.lastWritten), part.files)));
        return built;
    }
}
