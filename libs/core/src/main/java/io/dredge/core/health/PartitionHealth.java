package io.dredge.core.health;

import io.dredge.core.compaction.CandidateFile;
import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.compaction.CompactionPartition;
import io.dredge.core.compaction.CompactionPlanner;
import io.dredge.core.compaction.FileGroup;
import io.dredge.core.inspection.TableInspection;
import java.time.Instant;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One partition's health. Its name can hold a person's values: show it, but never store or log it.
 *
 * @param excessFiles how many fewer data files a compaction would leave
 * @param deleteReads how many delete files a full scan applies, counted once for each data file
 * @param rewriteBytes what that compaction would read
 */
public record PartitionHealth(
        String partition,
        long dataFiles,
        long dataBytes,
        long rows,
        long smallFiles,
        long excessFiles,
        long deleteFiles,
        long deleteBytes,
        long deletedRows,
        long deleteReads,
        long rewriteBytes,
        @Nullable Double clustering,
        boolean oldPartitioning,
        Instant lastWrittenAt) {

    /** @param options without cooling, as a requested compaction has them */
    public static PartitionHealth of(TableInspection.Part part, CompactionOptions options, Instant now) {
        CompactionPartition partition = part.files();
        List<CandidateFile> files = partition.files();
        List<FileGroup> groups = new CompactionPlanner(options, now).plan(List.of(partition));
        long target = options.targetFileSize().bytes();
        Double overlap = part.overlap();
        return new PartitionHealth(
                partition.name(),
                files.size(),
                sum(files, CandidateFile::bytes),
                sum(files, CandidateFile::rows),
                sum(files, file -> file.bytes() < options.smallFileBytes() ? 1 : 0),
                sum(groups, group -> Math.max(0, group.files().size() - group.expectedFiles(target))),
                part.deleteFiles(),
                part.deleteBytes(),
                sum(files, file -> Math.min(file.rows(), file.deletedRows())),
                sum(files, CandidateFile::deleteFiles),
                sum(groups, FileGroup::bytes),
                overlap == null ? null : 1 - overlap,
                partition.oldSpec(),
                partition.lastWritten());
    }

    private static <T> long sum(List<T> items, ToLongFunction<T> count) {
        return items.stream().mapToLong(count).sum();
    }
}
