package io.dredge.service.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.error.DredgeException;
import java.time.ZonedDateTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CrontabTest {
    private static final ZonedDateTime MONDAY = ZonedDateTime.parse("2025-03-10T12:00:00+01:00[Europe/Berlin]");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    30 2 * * *       | 2025-03-11T02:30
                    0  3 * * Sat,Sun | 2025-03-15T03:00
                    0 0 1 * Wed      | 2025-03-12T00:00
                    0 0 11 * 0       | 2025-03-11T00:00
                    15 0 12 * * *    | 2025-03-10T12:00:15
                    @monthly         | 2025-04-01T00:00
                    """)
    void firesAsACrontabDoes(String expression, java.time.LocalDateTime next) {
        assertThat(new Crontab().next(expression, MONDAY)).contains(next.atZone(MONDAY.getZone()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "nightly", "* * * *", "61 * * * *", "*/0 * * * *", "0 0 0 * * * 2030"})
    void refusesWhatIsNotOne(String expression) {
        assertThatThrownBy(() -> new Crontab().next(expression, MONDAY))
                .isInstanceOf(DredgeException.class)
                .hasMessageContaining("not a cron");
    }
}
