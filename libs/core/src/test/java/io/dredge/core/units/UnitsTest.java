package io.dredge.core.units;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.error.DredgeException;
import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource({"512MB,536870912", "512 mb,536870912", "1.5GiB,1610612736", "7B,7", "' 1KB ',1024"})
    void readsSizesAsPeopleTypeThem(String text, long bytes) {
        assertThat(DataSize.parse(text).bytes()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"512", "MB", "-1MB", "1,5GB", "5XB", "", "9999999PB"})
    void refusesOtherSizesByName(String text) {
        assertThatThrownBy(() -> DataSize.parse(text))
                .isInstanceOf(DredgeException.class)
                .hasMessageContaining("'" + text + "'");
    }

    @ParameterizedTest
    @CsvSource({"5d,PT120H", "5 D,PT120H", "90m,PT1H30M", "0s,PT0S", "250ms,PT0.25S"})
    void readsDurationsAsPeopleTypeThem(String text, Duration duration) {
        assertThat(Durations.parse(text)).isEqualTo(duration);
    }

    @ParameterizedTest
    @ValueSource(strings = {"5", "3M", "1mo", "-1d", "1.5h", "999999999999999999d"})
    void refusesAmbiguousDurationsByName(String text) {
        assertThatThrownBy(() -> Durations.parse(text))
                .isInstanceOf(DredgeException.class)
                .hasMessageContaining("'" + text + "'");
    }

    @Property(seed = "1", tries = 200)
    void printedSizesReadBack(
            @ForAll @LongRange(min = 0, max = 1L << 20) long count, @ForAll @LongRange(max = 40) long shift) {
        DataSize size = new DataSize(count << shift);
        assertThat(DataSize.parse(size.toString())).isEqualTo(size);
    }

    @Property(seed = "1", tries = 200)
    void printedDurationsReadBack(@ForAll @LongRange(min = 0, max = 1_000_000_000) long seconds) {
        Duration duration = Duration.ofSeconds(seconds);
        assertThat(Durations.parse(Durations.format(duration))).isEqualTo(duration);
    }
}
