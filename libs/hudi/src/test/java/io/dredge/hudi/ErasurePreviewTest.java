package io.dredge.hudi;

import static io.dredge.hudi.TestTable.address;
import static io.dredge.hudi.TestTable.people;
import static org.apache.hudi.common.model.HoodieTableType.COPY_ON_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.erasure.Erasable;
import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.ReplacementFile;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SubjectIdentities;
import io.dredge.hudi.client.HudiFiles;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ErasurePreviewTest {
    private static final IdentitySearch SEARCH = new IdentitySearch(
            new SubjectIdentities(
                    Map.of(UUID.randomUUID(), List.of(Identity.parse("email", address(0), null))), same -> same),
            new PrivacyDeclaration(Map.of("email", List.of("email")), List.of(), List.of()),
            true);

    @Test
    void foreseesTheFilesOfTheTimelineAndTheMetadataTableThatAreDeletedOrMasked(@TempDir Path folder) {
        TestTable table = new TestTable(folder, COPY_ON_WRITE, "partition=email", "hoodie.metadata.enable=true");
        table.savepoint(table.upsert(people(0, 2, 1, "first")));
        Map<String, byte[]> before = contents(table);
        Erasable erasable = table.load().erasure();
        SearchResult findings = erasable.search(SEARCH);

        Set<String> foreseen = erasable.filesToRetire(SEARCH, findings);
        erase(table, findings);

        Map<String, byte[]> after = contents(table);
        assertThat(before.keySet().stream().filter(file -> !Arrays.equals(before.get(file), after.get(file))))
                .anyMatch(file -> file.endsWith(".commit"))
                .anyMatch(file -> file.endsWith(".savepoint"))
                .anyMatch(file -> file.contains("/metadata/files/"))
                .containsExactlyInAnyOrderElementsOf(foreseen);
    }

    private static void erase(TestTable table, SearchResult findings) {
        Erasable erasable = table.load().erasure();
        List<ReplacementFile> replacements = erasable.start(SEARCH, findings.holders()).stream()
                .map(holder -> erasable.rewrite(SEARCH, holder))
                .toList();
        erasable.commit(SEARCH, findings.coverage().mark(), replacements, files -> {});
        Set<String> retired = new HashSet<>();
        table.load().erasure().dropHistory(SEARCH, retired::addAll);
        HudiFiles.delete(table.storage, retired);
        table.load().erasure().settleHistory(SEARCH);
    }

    /** Leaves out Hadoop's checksums. */
    private static Map<String, byte[]> contents(TestTable table) {
        return table.files(".*").stream()
                .filter(file -> !file.endsWith(".crc"))
                .map(file -> table.ref.location() + "/" + file)
                .collect(Collectors.toMap(file -> file, table.storage::readAll));
    }
}
