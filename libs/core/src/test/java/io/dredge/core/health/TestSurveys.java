package io.dredge.core.health;

import io.dredge.core.cleanup.History;
import io.dredge.core.compaction.Candidate;
import io.dredge.core.compaction.Partition;
import io.dredge.core.policy.Policy;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Surveys of tables that exist only as numbers. */
public final class TestSurveys {
    public static final long MB = 1 << 20;

    private TestSurveys() {}

    public static Partition partition(String name, Instant written, int files, long bytes) {
        return new Partition(
                name,
                false,
                written,
                IntStream.range(0, files)
                        .mapToObj(number -> new Candidate(number, bytes, 1_000, 0, 0, false))
                        .toList());
    }

    public static Survey of(List<Partition> partitions, List<Instant> writes, Policy policy, Instant now) {
        return of(partitions, writes, new History(List.of(), List.of()), policy, now);
    }

    /** Each version of the history took one megabyte out of the table. */
    public static Survey of(
            List<Partition> partitions, List<Instant> writes, History history, Policy policy, Instant now) {
        Inspection inspection = new Inspection(
                partitions.stream()
                        .map(partition -> new Inspection.Part(partition, 0, 0, null))
                        .toList(),
                new Inspection.Arrangement(List.of("day"), List.of()),
                Inspection.Index.NONE,
                history.versions().stream().collect(Collectors.toMap(History.Version::id, version -> MB)),
                writes,
                Inspection.Extras.NONE,
                null);
        return new Survey(inspection, history, policy.jobSettings(), now);
    }
}
