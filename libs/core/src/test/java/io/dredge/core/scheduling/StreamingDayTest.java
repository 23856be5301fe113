package io.dredge.core.scheduling;

import static io.dredge.core.job.JobType.COMPACT;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.compaction.CandidateFile;
import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.compaction.CompactionPartition;
import io.dredge.core.compaction.CompactionPlanner;
import io.dredge.core.compaction.FileGroup;
import io.dredge.core.health.HealthAssessment;
import io.dredge.core.health.TestAssessments;
import io.dredge.core.options.JobOptions;
import io.dredge.core.policy.Policy;
import io.dredge.core.policy.TestPolicies;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A day of streaming ingest under the default policy, with the real needs, ranking and planner, and files as numbers.
 */
class StreamingDayTest {
    private static final Instant START = Instant.parse("2025-03-10T00:00:00Z");
    private static final int DAY = 86_400;
    private static final Policy POLICY = Policy.DEFAULTS;
    private static final long TARGET =
            CompactionOptions.DEFAULTS.targetFileSize().bytes();

    private final Random random = new Random(3);
    private final Map<String, CompactionPartition> partitions = new LinkedHashMap<>();
    private final Deque<Instant> writes = new ArrayDeque<>();
    private Map<String, ScheduledRun> runs = Map.of();
    private List<MaintenanceNeed> needs = List.of();
    private int files;
    private long ingested;
    private long rewritten;
    private long mostSmallFiles;

    @ParameterizedTest
    @CsvSource({
        "10, 1, 20, 24",
        "10, 4, 100, 24",
        "10, 1, 1000, 1",
        "30, 8, 10, 24",
        "60, 1, 10, 24",
        "60, 4, 1000, 24",
        "60, 4, 1000, 1",
        "60, 2, 30000, 24",
        "300, 8, 5000, 24",
        "900, 4, 1000, 24",
        "1800, 4, 1000, 24"
    })
    void smallFilesStayBoundedAndAByteIsRewrittenAtMostThreeTimes(
            int seconds, int filesPerCommit, int kilobytes, int hoursPerPartition) {
        for (int second = 0; second < DAY; second += 10) {
            Instant now = START.plusSeconds(second);
            if (second % seconds == 0) {
                write("p" + second / 3_600 / hoursPerPartition, filesPerCommit, kilobytes, now);
            }
            schedule(now);
        }
        double duringTheDay = (double) rewritten / ingested;
        for (int second = DAY; second < 3 * DAY; second += 600) {
            schedule(START.plusSeconds(second));
        }

        System.out.printf(
                Locale.ROOT,
                "%d x %dKB every %ds, %dh partitions: at most %d small files; %.2f rewrites, %.2f once settled%n",
                filesPerCommit,
                kilobytes,
                seconds,
                hoursPerPartition,
                mostSmallFiles,
                duringTheDay,
                (double) rewritten / ingested);
        assertThat(mostSmallFiles).isLessThanOrEqualTo(100);
        assertThat((double) rewritten / ingested).isBetween(1.0, 3.0);
        assertThat(partitions.values())
                .allSatisfy(partition -> assertThat(smallFiles(partition)).isLessThan(5));
    }

    private void write(String name, int count, int kilobytes, Instant now) {
        List<CandidateFile> live = new ArrayList<>(
                partitions.containsKey(name) ? partitions.get(name).files() : List.of());
        for (int file = 0; file < count; file++) {
            long bytes = (long) (kilobytes * 1_024L * (0.5 + random.nextDouble()));
            ingested += bytes;
            live.add(new CandidateFile(files++, bytes, 1, 0, 0, false));
        }
        CompactionPartition partition = new CompactionPartition(name, false, now, live);
        partitions.put(name, partition);
        mostSmallFiles = Math.max(mostSmallFiles, smallFiles(partition));
        writes.addLast(now);
        if (writes.size() > 10) {
            writes.removeFirst();
        }
        measure(now);
    }

    private void measure(Instant now) {
        HealthAssessment assessment =
                TestAssessments.of(List.copyOf(partitions.values()), List.copyOf(writes), POLICY, now);
        needs = new MaintenanceNeedCalculator(assessment, POLICY)
                .all(START, null, null).stream()
                        .filter(need -> need.job().equals(COMPACT.id()))
                        .toList();
    }

    private void schedule(Instant now) {
        TableSchedulingState table = new TableSchedulingState(
                new UUID(0, 0), POLICY, needs, Integer.toString(files), true, null, runs, null);
        for (SchedulingPass.Start start : SchedulingPass.over(
                        List.of(table),
                        new JobEligibility(TestPolicies.DAILY, now),
                        new RemainingBudgets(List.of(), List.of(), now),
                        1)
                .starts()) {
            CompactionOptions options =
                    CompactionOptions.parse(new JobOptions(start.options(), POLICY.options(COMPACT.id())));
            new CompactionPlanner(options, now)
                    .plan(List.copyOf(partitions.values()))
                    .forEach(this::rewrite);
            runs = Map.of(COMPACT.id(), new ScheduledRun(new UUID(0, 0), now, start.attempted(), now, false, 0, null));
            measure(now);
        }
    }

    private void rewrite(FileGroup group) {
        CompactionPartition partition = Objects.requireNonNull(partitions.get(group.partition()));
        List<CandidateFile> live = new ArrayList<>(partition.files());
        live.removeAll(group.files());
        for (long left = group.bytes(); left > 0; left -= TARGET) {
            live.add(new CandidateFile(files++, Math.min(left, TARGET), 1, 0, 0, true));
        }
        rewritten += group.bytes();
        partitions.put(
                partition.name(), new CompactionPartition(partition.name(), false, partition.lastWritten(), live));
    }

    private static long smallFiles(CompactionPartition partition) {
        return partition.files().stream()
                .filter(file -> file.bytes() < CompactionOptions.DEFAULTS.smallFileBytes())
                .count();
    }
}
