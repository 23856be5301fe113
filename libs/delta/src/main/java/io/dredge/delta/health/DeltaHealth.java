package io.dredge.delta.health;

import static java.util.Objects.requireNonNull;

import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.error.DredgeException;
import io.dredge.core.health.Finding;
import io.dredge.core.health.Inspectable;
import io.dredge.core.health.Inspection;
import io.dredge.core.health.Overlap;
import io.dredge.core.job.JobTypes;
import io.dredge.core.policy.OwnSetting;
import io.dredge.delta.commit.Change;
import io.dredge.delta.compaction.Ordering;
import io.dredge.delta.compaction.Partitions;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.FileAction;
import io.dredge.delta.log.Metadata;
import io.dredge.delta.log.Snapshot;
import io.dredge.delta.log.Summary;
import io.dredge.delta.schema.Bounds;
import io.dredge.delta.schema.Field;
import io.dredge.delta.schema.Schema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A Delta table's health, from its log. No file's statistics are kept, so a large table needs little memory. */
public record DeltaHealth(DeltaLog log) implements Inspectable {
    private static final String TARGET_FILE_SIZE = "delta.targetFileSize";
    private static final Pattern SIZE = Pattern.compile("(?i)(\\d+)\\s*([kmgt])b?");
    private static final int LONG_REPLAY = 100;

    private static final class Tally {
        final List<Overlap.Range<Object>> ranges = new ArrayList<>();
        long vectors;
        long vectorBytes;
    }

    @Override
    public String state() {
        return log.state();
    }

    @Override
    public List<OwnSetting> settings() {
        Metadata metadata = log.head().metadata();
        List<OwnSetting> settings = new ArrayList<>();
        metadata.property(TARGET_FILE_SIZE).ifPresent(text -> {
            Matcher size = SIZE.matcher(text);
            settings.add(OwnSetting.ofBytes(
                    OwnSetting.TARGET_FILE_SIZE,
                    size.matches() ? size.group(1) + size.group(2).toUpperCase(Locale.ROOT) + "B" : text,
                    TARGET_FILE_SIZE));
        });
        metadata.property(Metadata.FILE_RETENTION).ifPresent(text -> {
            settings.add(fileRetention(metadata, text));
            // Delta keeps versions by age alone, so a count from a policy would keep files past the owner's limit.
            settings.add(new OwnSetting(OwnSetting.RETAIN_LAST, "1", Metadata.FILE_RETENTION));
        });
        return settings;
    }

    private static OwnSetting fileRetention(Metadata metadata, String text) {
        try {
            return OwnSetting.ofMillis(
                    OwnSetting.OLDER_THAN,
                    Long.toString(metadata.fileRetention().toMillis()),
                    Metadata.FILE_RETENTION);
        } catch (DredgeException unreadable) {
            return new OwnSetting(OwnSetting.OLDER_THAN, "'" + text + "'", Metadata.FILE_RETENTION);
        }
    }

    @Override
    public Inspection inspect(CompactionOptions options, Inspection.@Nullable Memo earlier) {
        Snapshot head = log.head();
        Schema schema = head.schema();
        Ordering ordering = orderingOf(options);
        List<Field> sortColumns = ordering.keys().stream()
                .flatMap(key -> schema.byPhysicalPath(key.column()).stream())
                .toList();
        Partitions partitions = new Partitions(head, options, ordering);
        Map<List<@Nullable String>, Tally> tallies = new HashMap<>();
        AtomicLong withoutStatistics = new AtomicLong();
        head.forEachFile(file -> {
            partitions.add(file);
            count(file, tallies.computeIfAbsent(schema.partitionKey(file), key -> new Tally()), sortColumns);
            withoutStatistics.addAndGet(file.rows().isEmpty() ? 1 : 0);
        });
        List<Inspection.Part> parts = new ArrayList<>();
        partitions.build().forEach((key, partition) -> {
            Tally tally = requireNonNull(tallies.get(key));
            parts.add(new Inspection.Part(
                    partition,
                    tally.vectors,
                    tally.vectorBytes,
                    tally.ranges.isEmpty()
                            ? null
                            : Overlap.of(tally.ranges, sortColumns.get(0).kind()::compare)));
        });

        Map<String, Long> removedBytes = new HashMap<>();
        List<Instant> writes = new ArrayList<>();
        long version = log.firstRetained();
        for (Summary commit : log.reader().summaries(log.commits(version, head.version()))) {
            removedBytes.put(Long.toString(version), commit.removedBytes());
            if (commit.changesData()
                    && (commit.info() == null
                            || !Change.ENGINE.equals(commit.info().engine()))) {
                writes.add(log.timeOf(version));
            }
            version++;
        }
        return new Inspection(
                parts,
                new Inspection.Arrangement(names(schema.partitionColumns()), names(sortColumns)),
                Inspection.Index.NONE,
                removedBytes,
                writes,
                extras(withoutStatistics.get()),
                null);
    }

    /** A policy's order that does not fit the table is for the job to refuse, and must not hide the table's health. */
    private Ordering orderingOf(CompactionOptions options) {
        try {
            return Ordering.of(log.head(), options);
        } catch (DredgeException unfit) {
            return Ordering.of(log.head(), CompactionOptions.DEFAULTS);
        }
    }

    private void count(FileAction file, Tally tally, List<Field> sortColumns) {
        if (file.deletionVector() != null) {
            tally.vectors++;
            tally.vectorBytes += file.deletionVector().sizeInBytes();
        }
        if (!sortColumns.isEmpty()) {
            Bounds bounds = new Bounds(log.head().schema(), file);
            Object lower = bounds.bound("minValues", sortColumns.get(0));
            Object upper = bounds.bound("maxValues", sortColumns.get(0));
            if (lower != null && upper != null) {
                tally.ranges.add(new Overlap.Range<>(lower, upper));
            }
        }
    }

    private Inspection.Extras extras(long withoutStatistics) {
        long replayed = log.head().commitsSinceCheckpoint();
        List<Finding> findings = new ArrayList<>();
        if (replayed > Math.max(LONG_REPLAY, log.head().metadata().checkpointInterval())) {
            findings.add(Finding.scored(
                    "missing_checkpoint",
                    "Every reader replays " + replayed + " commits that no checkpoint covers",
                    "Write a checkpoint",
                    JobTypes.EXPIRE_SNAPSHOTS,
                    new Finding.Estimate((int) Math.min(15, 2 + replayed / LONG_REPLAY), replayed, 0, 0)));
        }
        if (withoutStatistics > 0) {
            findings.add(new Finding(
                    "missing_statistics",
                    Finding.Severity.INFO,
                    withoutStatistics
                            + " files have no statistics, so no query can skip them and their rows are not counted",
                    "Compact with rewriteAll",
                    null,
                    Finding.Estimate.NONE));
        }
        return new Inspection.Extras(
                Map.of(
                        "logFiles",
                        (long) log.listing().entries().size(),
                        "logBytes",
                        log.listing().entries().stream()
                                .mapToLong(entry -> entry.file().size())
                                .sum(),
                        "commitsSinceCheckpoint",
                        replayed,
                        "filesWithoutStatistics",
                        withoutStatistics),
                findings);
    }

    private static List<String> names(List<Field> columns) {
        return columns.stream().map(Field::dottedName).toList();
    }
}
