package io.dredge.hudi.commit;

import io.dredge.hudi.files.StagingFolder;
import io.dredge.hudi.state.FixedFileGroups;
import io.dredge.hudi.state.FlinkWriter;
import io.dredge.hudi.state.HudiFileSlice;
import io.dredge.hudi.state.HudiTableState;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.util.Lazy;

/** Tells apart a table's pending instants: a writer at work, a failed write, a plan that waits, or Dredge's own. */
public final class PendingInstants {
    private static final Set<String> WRITES = Set.of(
            HoodieTimeline.COMMIT_ACTION, HoodieTimeline.DELTA_COMMIT_ACTION, HoodieTimeline.REPLACE_COMMIT_ACTION);

    private final HudiTableState table;
    private final Set<String> own;
    private final Lazy<Set<String>> fixed;

    public PendingInstants(HudiTableState table) {
        this.table = table;
        fixed = Lazy.lazily(() -> new FixedFileGroups(table).ids());
        own = table.pending().isEmpty() ? Set.of() : StagingFolder.instants(table);
    }

    public boolean isOwn(HoodieInstant instant) {
        return own.contains(instant.requestedTime());
    }

    public List<HoodieInstant> runningWrites() {
        return writes().filter(write -> !isOwn(write) && !hasFailed(write)).toList();
    }

    /** Before table version 8, a running write has already chosen the slices that its logs go to. */
    public boolean allowsSchedulingCompaction() {
        return table.isModern() || (runningWrites().isEmpty() && !new FlinkWriter(table).mayBeBetweenWrites());
    }

    /** Whether a running Flink job leaves no moment in which anyone else could schedule a compaction. */
    public boolean onlyWriterCanScheduleCompaction() {
        return !table.isModern() && runningWrites().stream().anyMatch(new FlinkWriter(table)::writesWithoutPause);
    }

    public List<HoodieInstant> failedWrites() {
        return writes().filter(this::hasFailed).toList();
    }

    /** The writes of a Flink job that is down, which it may commit when it is restored. They count as running. */
    public List<HoodieInstant> suspendedWrites() {
        return writes().filter(write -> isSilent(write) && isSuspended(write)).toList();
    }

    /** One job holds a table at a time, so before a job has started its own, these are left from an earlier one. */
    public List<HoodieInstant> ownWrites() {
        return writes().filter(this::isOwn).toList();
    }

    /** Whether nobody is running this compaction, clustering, clean or rollback. */
    public boolean isUnattended(HoodieInstant plan) {
        String heartbeat = StagingFolder.heartbeat(table, plan.requestedTime());
        return isOwn(plan)
                || isSilent(plan)
                || (plan.isRequested() && table.storage().stat(heartbeat).isEmpty());
    }

    public boolean isSilent(HoodieInstant instant) {
        Instant limit = Instant.now().minus(table.host().silence());
        return Stream.of(StagingFolder.heartbeat(table, instant.requestedTime()), table.instantFile(instant))
                .flatMap(file -> table.storage().stat(file).stream())
                .allMatch(file -> file.modified().isBefore(limit));
    }

    /** The file groups that a running write has said it will change. Empty if it has not said so yet. */
    private Optional<Set<String>> targets(HoodieInstant write) {
        if (!announcesItsWork(write)) {
            return Optional.empty();
        }
        // Flink and bulk inserts make no profile of their work. They change only the groups that they know by id.
        return Optional.of(profile(write).map(PendingInstants::groupsIn).orElseGet(fixed::get));
    }

    private static Set<String> groupsIn(Map<String, List<HoodieWriteStat>> profile) {
        Set<String> groups = new HashSet<>();
        profile.forEach((partition, stats) ->
                stats.forEach(stat -> groups.add(HudiFileSlice.idOf(partition, String.valueOf(stat.getFileId())))));
        return groups;
    }

    /** The partitions that a running write has said it will change. Empty if it has not said so. */
    Optional<Set<String>> partitions(HoodieInstant write) {
        return profile(write).map(Map::keySet);
    }

    /** Whether every running write has said what it will change. */
    public boolean targetsAreKnown() {
        return runningWrites().stream().allMatch(PendingInstants::announcesItsWork);
    }

    /** Picks the file groups that a running write changes, or may. */
    public Predicate<String> contested() {
        return inAny(runningWrites().stream().map(this::targets));
    }

    /**
     * The partitions that running writes insert into. Their profiles do not say which small files they will fill up.
     */
    public Set<String> insertedInto() {
        return runningWrites().stream()
                .flatMap(write -> profile(write).orElse(Map.of()).entrySet().stream())
                .filter(partition -> partition.getValue().stream().anyMatch(stat -> stat.getNumInserts() > 0))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** Picks those whose rows it may name by position. A write with no profile of its work has looked up no row. */
    public Predicate<String> contestedByPosition() {
        return inAny(runningWrites().stream()
                .filter(write -> write.isRequested() || !table.timeline().isEmpty(write))
                .map(this::targets));
    }

    /** Picks the names that are in one of the sets. A set that is unknown may hold any. */
    static Predicate<String> inAny(Stream<Optional<Set<String>>> sets) {
        List<Optional<Set<String>>> all = sets.toList();
        return name ->
                all.stream().anyMatch(known -> known.isEmpty() || known.get().contains(name));
    }

    private static boolean announcesItsWork(HoodieInstant write) {
        return !write.isRequested() && !write.getAction().equals(HoodieTimeline.REPLACE_COMMIT_ACTION);
    }

    private Optional<Map<String, List<HoodieWriteStat>>> profile(HoodieInstant write) {
        return announcesItsWork(write)
                ? table.profile(write).map(HoodieCommitMetadata::getPartitionToWriteStats)
                : Optional.empty();
    }

    private boolean hasFailed(HoodieInstant write) {
        return isSilent(write) && !isSuspended(write);
    }

    private boolean isSuspended(HoodieInstant write) {
        return !isOwn(write) && new FlinkWriter(table).mayCommitOnRestore(write);
    }

    private Stream<HoodieInstant> writes() {
        return table.pending().stream()
                .filter(instant -> WRITES.contains(instant.getAction())
                        && !table.plans().clusterings().containsKey(instant.requestedTime()));
    }
}
