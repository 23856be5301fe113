package io.dredge.delta.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.delta.actions.LogAction;
import io.dredge.storage.LocalStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogReaderTest {
    private static final List<String> COMMITS = List.of("""
            {"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}}
            {"metaData": {"id": "t", "schemaString": "{}", "partitionColumns": [], "configuration": {}}}""", """
            {"add": {"path": "a", "size": 1}}""", """
            {"commitInfo": {"operationParameters": {"predicate": "[\\"email = 'zoë@example.com'\\"]"}, "n": 1e5000}}
            {"remove": {"path": "a"}}""", """
            {"add": {"path": "b", "size": 1}}""", """
            {"cdc": {"path": "c", "size": 1}}""");

    private DeltaLog log;

    @BeforeEach
    void write(@TempDir Path folder) throws IOException {
        Files.createDirectory(folder.resolve("_delta_log"));
        for (int version = 0; version < COMMITS.size(); version++) {
            Files.writeString(Path.of(LogListing.commitLocation(folder.toString(), version)), COMMITS.get(version));
        }
        log = DeltaLog.open(new LogReader(new LocalStorage()), "file://" + folder);
    }

    @Test
    void theCacheGivesACommitAsStorageDoes() {
        List<LogAction> stored = new ArrayList<>();
        List<LogAction> cached = new ArrayList<>();

        new LogDecoder(new LocalStorage()).read(log.commit(2), stored::add);
        log.reader().read(log.commit(2), cached::add);

        assertThat(cached).hasSize(2).isEqualTo(stored);
    }

    @Test
    void removalsLeaveOutTheCommitsThatOnlyAdd() {
        List<String> seen = new ArrayList<>();

        Removals.read(log, 1, (action, version) -> {
            if (action.file() != null) {
                seen.add(version + " " + action.file().path());
            }
        });

        assertThat(seen).containsExactly("2 a", "4 c");
    }
}
