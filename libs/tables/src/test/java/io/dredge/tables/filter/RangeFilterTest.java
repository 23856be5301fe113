package io.dredge.tables.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.MissingNode;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import java.math.BigDecimal;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RangeFilterTest {
    private static final List<String> PREDICATES = List.of(
            "n = 3",
            "n <> 3",
            "not (n < 2 or n >= 5)",
            "n in (1, 4)",
            "n not in (1, 4)",
            "n is null",
            "not (n is null) and n <= 0");

    private static boolean matches(String where, SqlType type, ValueRange range) {
        return RangeFilter.parse(
                        where,
                        name -> new TableColumn(
                                List.of(name),
                                List.of(name),
                                null,
                                type,
                                type.label(),
                                true,
                                false,
                                null,
                                MissingNode.getInstance(),
                                List.of()))
                .mayMatch(name -> range);
    }

    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '"',
            value = {
                "s like 'ab%',abc,true",
                "s like 'ab%',b,false",
                "s not like 'ab%',abc,false",
                "s not like 'ab%',a,true",
                "s <> 'a',,false",
                "not (s = 'a'),,false",
                "s is null,,true",
                "s > '\uFFFD',\uD83D\uDE00,true"
            })
    void isExactOnARow(String where, String value, boolean expected) {
        assertThat(matches(where, SqlType.STRING, ValueRange.of(value))).isEqualTo(expected);
    }

    /** A negative number stands for null. */
    @Property(tries = 100, seed = "7")
    void neverSkipsAFileWithAMatchingRow(
            @ForAll @Size(min = 1, max = 4) List<@IntRange(min = -1, max = 6) Integer> rows) {
        List<BigDecimal> values = rows.stream()
                .filter(n -> n >= 0)
                .sorted()
                .map(BigDecimal::valueOf)
                .toList();
        ValueRange file = values.isEmpty()
                ? ValueRange.of(null)
                : new ValueRange(values.get(0), values.get(values.size() - 1), values.size() < rows.size(), true);
        for (String where : PREDICATES) {
            boolean anyRow = rows.stream()
                    .anyMatch(n -> matches(where, SqlType.INT, ValueRange.of(n < 0 ? null : BigDecimal.valueOf(n))));
            assertThat(!anyRow || matches(where, SqlType.INT, file)).as(where).isTrue();
        }
    }

    @Test
    void refusesAConstantThatDoesNotFitItsColumn() {
        assertThatThrownBy(() -> matches("d = 'soon'", SqlType.DATE, ValueRange.UNKNOWN))
                .hasMessageContaining("'soon' is not a value of column d");
    }
}
