package io.dredge.system.cleanup;

import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.harness.Api;
import io.dredge.harness.Checkout;
import io.dredge.harness.IcebergRows;
import io.dredge.harness.LocalIO;
import io.dredge.harness.LocalTableFiles;
import io.dredge.harness.Shared;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TrashApiTest {
    private final Api api = Shared.dredge().api();
    private final TableIdentifier name = TableIdentifier.of(Shared.dredge().newNamespace(), "orders");
    private final String trash = "/tables/lake." + name + "/trash";
    private final String location = "file://" + Checkout.scratch("trash");
    private List<Path> orphans = List.of();

    @BeforeEach
    void trashThreeOrphans() {
        Table table = Shared.dredge()
                .newCatalog(Map.of("io-impl", LocalIO.class.getName()))
                .buildTable(name, new Schema(required(1, "id", Types.IntegerType.get())))
                .withLocation(location)
                .create();
        IcebergRows.append(table, List.of(IcebergRows.of(table, 1)));
        orphans = Stream.of("a", "b", "c")
                .map(file -> LocalTableFiles.put(location + "/data/" + file))
                .toList();
        LocalTableFiles.age(location);
        api.run("lake." + name, "remove-orphans", Map.of("confirm", true));
    }

    @Test
    void pagesListEachFileOnce() {
        JsonNode first = api.get(trash + "?size=2");
        JsonNode second = api.get(
                trash + "?size=1&after=" + URLEncoder.encode(first.get("next").asString(), StandardCharsets.UTF_8));

        assertThat(second.get("files").asInt()).isEqualTo(3);
        assertThat(second.hasNonNull("next")).isFalse();
        assertThat(Stream.of(first, second)
                        .flatMap(page -> page.get("items").valueStream())
                        .map(item -> LocalTableFiles.path(item.get("location").asString())))
                .containsExactlyElementsOf(orphans);
    }

    @Test
    void aRestoreBringsBackOnlyWhatItNames() {
        assertThat(api.send("POST", trash + "/restore", Map.of("job", "yesterday"))
                        .code())
                .isEqualTo("invalid_option");
        restore(Map.of("dryRun", true));
        restore(Map.of("job", UUID.randomUUID().toString()));
        assertThat(orphans).noneMatch(orphan -> orphan.toFile().exists());

        restore(Map.of("files", List.of(location + "/data/b")));
        assertThat(orphans).filteredOn(orphan -> orphan.toFile().exists()).containsExactly(orphans.get(1));

        restore(null);
        assertThat(orphans).allMatch(orphan -> orphan.toFile().exists());
        assertThat(api.get(trash).get("files").asInt()).isZero();
    }

    private void restore(@Nullable Map<String, ?> body) {
        api.resultOf(api.send("POST", trash + "/restore", body).ok().get("id").asString());
    }
}
