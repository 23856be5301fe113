package io.dredge.hudi.state;

import io.dredge.core.cleanup.Locations;
import io.dredge.hudi.client.HudiFiles;
import io.dredge.storage.StoredFile;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;

/**
 * What a table shows of the Flink jobs that write it. It records no writer's engine or index, but Flink leaves three
 * traces: a settings file whenever a job starts, an empty inflight file for every write, and, where it chooses the file
 * group of each key itself, file ids without a number at their end.
 */
public record FlinkWriter(HudiTableState table) {
    /** The table property that says that no Flink job will go on from its state. */
    public static final String RETIRED = "dredge.flink.retired";

    private static final String SETTINGS_FILE = "view_storage_conf";
    private static final String ANNOUNCEMENTS_FOLDER = "ckp_meta";
    private static final Duration LONGEST_GAP = Duration.ofSeconds(30);

    /** Whether a job may keep each key's file group in its state. One that has only appended does not. */
    public boolean mayKeepFileGroups() {
        if (isRetired()) {
            return false;
        }
        return table.currentSlices().stream().anyMatch(slice -> HudiFileNames.isBareUuid(slice.fileId()))
                || commits(WriteOperationType.UPSERT, table.commits().keySet())
                        .findAny()
                        .isPresent()
                || lastStart().filter(start -> !hasAppendedSince(start)).isPresent();
    }

    /**
     * Whether a job's checkpoint may hold this pending write. The job then commits it when it is restored, before any
     * later one, and does not read its rows from the source again.
     */
    public boolean mayCommitOnRestore(HoodieInstant write) {
        String instant = write.requestedTime();
        Collection<String> later = table.commits().tailMap(instant).keySet();
        return !isRetired()
                && write.isInflight()
                // It may have been rolled back since the timeline was read.
                && table.storage().stat(table.instantFile(write)).isPresent()
                && table.timeline().isEmpty(write)
                && (lastStart().isPresent() || mayKeepFileGroups())
                && !table.storage()
                        .listChildren(table.location() + "/" + HoodieTableMetaClient.TEMPFOLDER_NAME + "/" + instant)
                        .isEmpty()
                && Stream.of(WriteOperationType.UPSERT, WriteOperationType.INSERT)
                        .allMatch(
                                operation -> commits(operation, later).findAny().isEmpty());
    }

    /**
     * Whether this write is of a job on Hudi 1.0 or earlier, which starts the next as soon as it has committed one.
     * Such a job announces each write to its tasks in a file.
     */
    public boolean writesWithoutPause(HoodieInstant write) {
        return announcements().anyMatch(file -> Locations.name(file.location()).startsWith(write.requestedTime()));
    }

    /** Whether such a job may be about to start a write, for which it takes no lock. */
    public boolean mayBeBetweenWrites() {
        Instant limit = Instant.now().minus(LONGEST_GAP);
        return announcements().anyMatch(file -> file.modified().isAfter(limit));
    }

    private Stream<StoredFile> announcements() {
        return HudiFiles.list(table.storage(), auxiliaryFolder()).stream()
                .filter(file ->
                        Locations.name(Locations.parent(file.location())).startsWith(ANNOUNCEMENTS_FOLDER));
    }

    private String auxiliaryFolder() {
        return table.location() + "/" + HoodieTableMetaClient.AUXILIARYFOLDER_NAME;
    }

    private boolean isRetired() {
        return Boolean.parseBoolean(table.config().getString(RETIRED));
    }

    private boolean hasAppendedSince(Instant start) {
        return commits(WriteOperationType.INSERT, table.commits().descendingKeySet())
                .findFirst()
                .filter(instant -> !InstantTimes.time(instant).isBefore(start))
                .isPresent();
    }

    private Optional<Instant> lastStart() {
        return table.storage().listChildren(auxiliaryFolder()).stream()
                .filter(file -> Locations.name(file.location()).startsWith(SETTINGS_FILE))
                .map(StoredFile::modified)
                .max(Comparator.naturalOrder());
    }

    /**
     * Flink's, among these. For an upsert or an insert, other engines put a profile of the work in the inflight file.
     */
    private Stream<String> commits(WriteOperationType operation, Collection<String> instants) {
        return instants.stream().filter(instant -> {
            CommitSummary commit = table.commit(instant).orElseThrow();
            return commit.operation() == operation && !commit.byDredge() && hasEmptyInflight(instant);
        });
    }

    private boolean hasEmptyInflight(String instant) {
        String file = table.instantFile(table.meta()
                .createNewInstant(HoodieInstant.State.INFLIGHT, table.meta().getCommitActionType(), instant));
        Function<String, Boolean> isEmpty =
                absent -> table.storage().stat(file).map(StoredFile::size).equals(Optional.of(0L));
        return table.host().memory().emptyFiles.get(file, isEmpty);
    }
}
