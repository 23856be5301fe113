package io.dredge.core.access;

import static io.dredge.core.access.Permission.OPERATE;
import static io.dredge.core.access.Permission.VIEW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CallerTest {
    private final Caller caller = new Caller("token:etl", List.of(new Grant(Role.WRITER, "lake.sales.eu")));

    @ParameterizedTest
    @CsvSource({
        "lake.sales.eu.orders, true",
        "lake.sales.eu.north.orders, true",
        "lake.sales.eu, false",
        "lake.sales.europe.orders, false",
        "other.sales.eu.orders, false",
        "orders, false"
    })
    void aGrantCoversTheTablesOfItsNamespaceAndOfThoseNestedInIt(String table, boolean covered) {
        assertThat(caller.may(VIEW, Caller.scopeOf(table))).isEqualTo(covered);
    }

    @Test
    void theWayToAGrantedNamespaceIsListedButNotOpened() {
        assertThat(caller.sees("lake.sales")).isTrue();
        assertThat(caller.may(VIEW, "lake.sales")).isFalse();
        assertThat(caller.sees("lake.sale")).isFalse();
        assertThat(caller.may(VIEW, Grant.EVERYWHERE)).isFalse();
    }

    @Test
    void aRefusalNamesTheRolesThatWouldDo() {
        assertThatThrownBy(() -> caller.requireOnTable(OPERATE, "lake.sales.eu.orders"))
                .hasMessage("token:etl needs the role operator or admin on 'lake.sales.eu'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "lake.", "lake.*", "lake..sales", " "})
    void aScopeThatWouldMatchNothingIsRefused(String scope) {
        assertThatThrownBy(() -> new Grant(Role.VIEWER, scope)).hasMessageContaining("A scope is");
    }
}
