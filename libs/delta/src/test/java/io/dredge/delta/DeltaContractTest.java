package io.dredge.delta;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SubjectIdentities;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.model.RedactionRequest;
import io.dredge.rewrite.model.RewriteInput;
import io.dredge.tables.contract.Capability;
import io.dredge.tables.contract.LibraryTable;
import io.dredge.tables.contract.Person;
import io.dredge.tables.contract.TableContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The contract on a plain table, where a delete rewrites a file. */
class DeltaContractTest extends TableContract {
    @Override
    protected Set<Capability> capabilities() {
        return Set.of(Capability.MIRRORING, Capability.UNDO_AFTER_APPENDS);
    }

    @Override
    protected LibraryTable create(Path folder, Path scratch) {
        return new KernelTable(folder, Map.of());
    }

    @Test
    void anErasureTakesThePersonOutOfAFootersPairsAndKeepsTheOthers() throws IOException {
        table().append(Person.people(5, 6));
        Path stock = table().dataFiles().get(0);
        Path noted = stock.resolveSibling("noted.parquet");
        RewriteEngine engine = new RewriteEngine(dredge().storage());
        engine.redact(new RedactionRequest(
                RewriteInput.of("file://" + stock, Files.size(stock)),
                List.of(),
                List.of(),
                "file://" + noted,
                Map.of("exported.for", "ann@example.com", "tool", "exporter")));
        Files.writeString(folder().resolve("_delta_log/%020d.json".formatted(2)), """
                {"add":{"path":"region=us/noted.parquet","partitionValues":{"region":"us"},"size":%d,\
                "modificationTime":1,"dataChange":true}}
                """.formatted(Files.size(noted)));
        IdentitySearch search = new IdentitySearch(
                new SubjectIdentities(
                        Map.of(UUID.randomUUID(), List.of(Identity.found("email", "ann@example.com"))), same -> same),
                new PrivacyDeclaration(Map.of("email", List.of("email")), List.of(), List.of()));

        assertThat(dredge().erase(search).holders()).hasSize(1);

        Path erased = table().dataFiles().stream()
                .filter(file -> !file.equals(stock))
                .findAny()
                .orElseThrow();
        assertThat(engine.open("file://" + erased, Files.size(erased)).metadata())
                .containsEntry("tool", "exporter")
                .doesNotContainKey("exported.for");
        assertThat(noted).doesNotExist();
        assertThat(table().rows()).containsExactly(Person.of(5), Person.of(5));
    }
}
