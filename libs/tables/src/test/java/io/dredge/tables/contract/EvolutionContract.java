package io.dredge.tables.contract;

import static io.dredge.tables.contract.Person.people;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.evolution.Evolvable;
import io.dredge.core.evolution.SchemaChange;
import io.dredge.core.evolution.SortField;
import io.dredge.core.evolution.TransformTerm;
import io.dredge.core.history.Shape;
import java.util.List;
import org.junit.jupiter.api.Test;

@Covers(Evolvable.class)
interface EvolutionContract extends ContractFixture {
    @Test
    default void schemaChangesAreMadeAllOrNoneAndChangeNoRow() {
        table().append(people(0, 4));
        SchemaChange add = new SchemaChange(SchemaChange.Action.ADD, "age", "int", null, "In years");
        SchemaChange taken = new SchemaChange(SchemaChange.Action.ADD, "email", "int", null, null);

        assertThatThrownBy(() -> evolution().changeSchema(List.of(add, taken), false))
                .isInstanceOf(DredgeException.class)
                .hasMessageContaining("email");
        Shape planned = evolution().changeSchema(List.of(add), true);
        assertThat(table().columns()).isEqualTo(Person.COLUMNS);
        evolution().changeSchema(List.of(add), false);

        assertThat(evolution().shape()).isEqualTo(planned);
        assertThat(planned.columns()).last().isEqualTo(new Shape.Column("age", "int", false, "In years"));
        assertThat(table().columns()).endsWith("region", "age");
        assertThat(table().rows()).isEqualTo(people(0, 4));
    }

    @Test
    default void namesAndLayoutChangeWhereTheFormatAllowsIt() {
        table().append(people(0, 4));
        List<SchemaChange> rename =
                List.of(new SchemaChange(SchemaChange.Action.RENAME, "customer", null, "client", null));
        List<TransformTerm> byDay = List.of(TransformTerm.parse("day(seen)"));
        List<SortField> byEmail = List.of(SortField.parse("email desc"));

        if (supports(Capability.RENAMING_COLUMNS)) {
            evolution().changeSchema(rename, false);
            assertThat(table().columns()).contains("client").doesNotContain("customer");
        } else {
            assertFails(ErrorCode.UNSUPPORTED, () -> evolution().changeSchema(rename, false));
        }
        if (supports(Capability.LAYOUT_EVOLUTION)) {
            assertThat(evolution().partitionBy(byDay, false).partitioning()).containsExactly("day(seen)");
            assertThat(evolution().sortBy(byEmail, false).sortOrder()).containsExactly("email desc nulls last");
        } else {
            assertFails(ErrorCode.UNSUPPORTED, () -> evolution().partitionBy(byDay, false));
            assertFails(ErrorCode.UNSUPPORTED, () -> evolution().sortBy(byEmail, false));
        }
        assertThat(table().rows()).isEqualTo(people(0, 4));
    }

    private Evolvable evolution() {
        return dredge().load().evolution();
    }
}
