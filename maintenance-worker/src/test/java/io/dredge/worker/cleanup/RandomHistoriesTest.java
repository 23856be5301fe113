package io.dredge.worker.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Writers, refs, crashes and cleanup in random order, with Iceberg's own planning as the judge. */
class RandomHistoriesTest {
    private static final int STEPS = 40;
    private static final List<String> STAGES = List.of("committing", "deleting", "moving to the trash", "none");

    private final CleanupFixture fixture = new CleanupFixture();
    private final Map<Long, Set<String>> written = new HashMap<>();
    private final List<DataFile> removed = new ArrayList<>();
    private Random random;
    private CleanupTable table;

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("dredge.seeds", 6));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void nothingReachableIsEverDeletedAndEverythingElseIsInTheEnd(long seed, @TempDir Path folder) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        table = fixture.table("file://" + folder, "commit.manifest.min-count-to-merge", "4");
        table.append();
        remember();
        for (int step = 0; step < STEPS; step++) {
            if (random.nextInt(4) == 0) {
                cleanUp();
                assertEverySnapshotIsWhole();
            } else {
                write();
            }
        }
        fixture.passDays(4);
        fixture.expireAll(table);
        fixture.removeOrphans(table);
        fixture.passDays(4);
        fixture.job(table).run(fixture.sweep);

        assertEverySnapshotIsWhole();
        assertThat(table.trash()).isEmpty();
        // An equality delete that applies to no file is live all the same, although no scan shows it.
        assertThat(table.content())
                .filteredOn(file -> !file.endsWith("-deletes.parquet"))
                .isSubsetOf(table.needed());
    }

    private void write() {
        Table iceberg = table.iceberg();
        String branch = pick(iceberg.refs().keySet().stream()
                .filter(name -> !name.startsWith("tag"))
                .sorted()
                .toList());
        List<DataFile> live = new ArrayList<>();
        for (FileScanTask task : iceberg.newScan().useRef(branch).planFiles()) {
            live.add(task.file());
        }
        long snapshot = pick(table.snapshots());
        switch (random.nextInt(live.isEmpty() ? 7 : 10)) {
            case 0, 1 ->
                iceberg.newAppend().appendFile(table.newFile()).toBranch(branch).commit();
            case 2 ->
                iceberg.newAppend().appendFile(table.newFile()).stageOnly().commit();
            case 3 -> iceberg.manageSnapshots().setCurrentSnapshot(snapshot).commit();
            case 4 -> changeRef(iceberg, snapshot);
            case 5 -> table.newFile();
            case 6 -> addAgain(iceberg, branch, live);
            case 7 ->
                iceberg.newRowDelta().addDeletes(newDeletes()).toBranch(branch).commit();
            default -> {
                DataFile file = pick(live);
                iceberg.newOverwrite()
                        .deleteFile(file)
                        .addFile(table.newFile())
                        .toBranch(branch)
                        .commit();
                removed.add(file);
            }
        }
        remember();
    }

    private void changeRef(Table iceberg, long snapshot) {
        String name = pick(List.of("tag1", "tag2", "branch1", "branch2"));
        if (iceberg.refs().containsKey(name)) {
            iceberg.manageSnapshots().setMaxRefAgeMs(name, 1).commit();
        } else if (name.startsWith("tag")) {
            iceberg.manageSnapshots().createTag(name, snapshot).commit();
        } else {
            iceberg.manageSnapshots().createBranch(name, snapshot).commit();
        }
    }

    private void addAgain(Table iceberg, String branch, List<DataFile> live) {
        removed.stream()
                .filter(file -> CleanupFixture.STORAGE.stat(file.location()).isPresent())
                .filter(file ->
                        live.stream().noneMatch(other -> other.location().equals(file.location())))
                .findFirst()
                .ifPresent(file -> iceberg.newAppend()
                        .appendFile(CleanupTable.describe(file.location()))
                        .toBranch(branch)
                        .commit());
    }

    private DeleteFile newDeletes() {
        return CleanupTable.deletes(table.put("data/" + random.nextLong() + "-deletes.parquet"))
                .ofEqualityDeletes(1)
                .build();
    }

    private void cleanUp() {
        fixture.passDays(random.nextInt(4));
        AtomicInteger callsLeft = new AtomicInteger(random.nextBoolean() ? random.nextInt(60) : Integer.MAX_VALUE);
        fixture.storage.before = (operation, location) -> {
            if (callsLeft.decrementAndGet() < 0) {
                throw new DredgeException(ErrorCode.STORAGE_FAILED, "Storage is down");
            }
        };
        String stage = pick(STAGES);
        try {
            switch (random.nextInt(4)) {
                case 0 -> fixture.job(table).at(stage, this::write).run(fixture.orphans);
                case 1 -> fixture.job(table).run(fixture.sweep);
                default ->
                    fixture.job(table, Map.of("olderThan", "0s", "retainLast", 1 + random.nextInt(3)))
                            .at(stage, this::write)
                            .run(fixture.expiry);
            }
        } catch (DredgeException e) {
            assertThat(callsLeft).as(e.getMessage()).hasNegativeValue();
        }
        fixture.storage.heal();
    }

    private void remember() {
        table.snapshots().forEach(snapshot -> written.computeIfAbsent(snapshot, table::filesOf));
    }

    private void assertEverySnapshotIsWhole() {
        Set<String> stored = table.stored();
        table.snapshots().forEach(snapshot -> assertThat(stored).containsAll(written.get(snapshot)));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
