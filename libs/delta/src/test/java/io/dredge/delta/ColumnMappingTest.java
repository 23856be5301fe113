package io.dredge.delta;

import static io.dredge.tables.contract.Person.people;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.evolution.SchemaChange;
import io.dredge.tables.contract.Maintenance;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnMappingTest {
    @ParameterizedTest
    @ValueSource(strings = {"name", "id"})
    void aCompactionFollowsColumnsThatHaveSwappedNames(String mode, @TempDir Path folder, @TempDir Path scratch) {
        KernelTable table = new KernelTable(folder, Map.of("delta.columnMapping.mode", mode));
        Maintenance dredge = table.dredge(scratch);
        table.append(people(0, 4));
        dredge.load()
                .evolution()
                .changeSchema(
                        List.of(rename("email", "spare"), rename("customer", "email"), rename("spare", "customer")),
                        false);
        table.append(people(4, 8));

        dredge.compact(Map.of("where", "region = 'eu'", "strategy", "sort", "columns", List.of("email desc")));

        assertThat(table.columns()).containsExactly("id", "customer", "email", "seen", "region");
        assertThat(table.dataFiles()).hasSize(3);
        assertThat(table.rows()).isEqualTo(people(0, 8));
        assertThat(dredge.preview(table.version(), List.of("email"), "region = 'eu' and id > 3", 10))
                .containsExactly(List.of("customer-0006"), List.of("customer-0004"));
    }

    private static SchemaChange rename(String column, String to) {
        return new SchemaChange(SchemaChange.Action.RENAME, column, null, to, null);
    }
}
