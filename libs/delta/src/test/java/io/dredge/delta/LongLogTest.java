package io.dredge.delta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.table.Format;
import io.dredge.core.table.TableRef;
import io.dredge.core.table.Writers;
import io.dredge.delta.commit.DeltaCommitBuilder;
import io.dredge.delta.commit.DeltaContext;
import io.dredge.delta.log.CheckpointWriter;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.HistoryHorizon;
import io.dredge.delta.log.LogListing;
import io.dredge.delta.log.LogReader;
import io.dredge.storage.ForwardingStorage;
import io.dredge.storage.LocalStorage;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A commit lists the log from its last checkpoint on, and still sees what a whole listing would. */
class LongLogTest {
    private static final String CREATE = """
            {"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
            {"metaData":{"id":"%s","format":{"provider":"parquet"},"partitionColumns":[],"configuration":{},\
            "schemaString":"{\\"type\\":\\"struct\\",\\"fields\\":[]}"}}
            """;
    private static final String EMPTY = "{\"commitInfo\":{\"operation\":\"WRITE\"}}\n";

    private final Storage disk = new LocalStorage();
    private final List<StoredFile> listed = new ArrayList<>();
    private final Set<String> missedOnce = new HashSet<>();
    private final Storage storage = new ForwardingStorage() {
        @Override
        protected Storage target(Operation operation, String location) {
            return disk;
        }

        @Override
        public Stream<StoredFile> list(String folder) {
            return disk.list(folder)
                    .filter(file -> !missedOnce.remove(file.location()))
                    .peek(listed::add);
        }

        @Override
        public Stream<StoredFile> listAfter(String folder, String name) {
            return disk.listAfter(folder, name).peek(listed::add);
        }
    };
    private String root;
    private DeltaContext context;

    @BeforeEach
    void writeLog(@TempDir Path folder) {
        root = "file://" + folder;
        write(0, CREATE.formatted("first"));
        LongStream.rangeClosed(1, 20).forEach(version -> write(version, EMPTY));
        checkpoint(18);
        TableRef ref =
                new TableRef(UUID.randomUUID(), "lake.db.t", Format.DELTA, root, Writers.COORDINATED, true, false);
        context = new DeltaContext(
                ref, null, new LocalCoordinator(disk, root), DeltaLog.open(new LogReader(storage), root));
        listed.clear();
    }

    @Test
    void aCommitListsNothingBeforeTheLastCheckpoint() {
        write(21, EMPTY);
        checkpoint(21);

        DeltaLog after = commit();

        assertThat(listed).allMatch(file -> file.location().compareTo(LogListing.location(root, 18, "")) > 0);
        assertThat(after.head().version()).isEqualTo(22);
        assertThat(after.state()).isEqualTo(whole().state());
        assertThat(after.listing().entries())
                .hasSameElementsAs(whole().listing().entries());
    }

    @Test
    void aCommitThatAListingMissedDoesNotCutTheHistory() {
        missedOnce.add(LogListing.commitLocation(root, 17));

        assertThat(context.log().reopen().firstCommit()).isZero();
        assertThat(missedOnce).isEmpty();
    }

    @Test
    void aTableThatIsMadeAnewIsListedWhole() {
        disk.delete(whole().listing().entries().stream()
                .map(entry -> entry.file().location())
                .toList());
        write(0, CREATE.formatted("second"));
        LongStream.rangeClosed(1, 20).forEach(version -> write(version, EMPTY + EMPTY));

        assertThat(context.log().advance().state()).startsWith("second/20/");
    }

    @Test
    void aLogWhoseHistoryWasCutIsListedWhole() {
        whole().writeBeside(HistoryHorizon.NAME, new HistoryHorizon("first", 18, 18, Set.of()));
        disk.delete(List.of(LogListing.commitLocation(root, 3)));

        assertThat(context.log().advance().listing().commits()).doesNotContainKey(3L);
    }

    @Test
    void anOverwrittenCommitIsNoticedBehindALaterCheckpoint() {
        commit();
        write(22, EMPTY);
        checkpoint(22);
        context.advanceToWrite();

        write(21, EMPTY);

        assertThatThrownBy(this::commit).hasMessageContaining("version 21, which Dredge committed, was overwritten");
    }

    private DeltaLog commit() {
        return context.commit(false, log -> Optional.of(new DeltaCommitBuilder("OPTIMIZE", Map.of(), false)));
    }

    private DeltaLog whole() {
        return DeltaLog.open(new LogReader(disk), root);
    }

    private void checkpoint(long version) {
        new CheckpointWriter(whole()).write(version, removed -> true);
    }

    private void write(long version, String actions) {
        disk.write(LogListing.commitLocation(root, version), actions.getBytes(UTF_8));
    }
}
